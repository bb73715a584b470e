#include "core/repair/steps/external_lease.h"

#define HOLDER "node-warden"

/* The time left after the last renewal outlasts a withdrawal. */
#define DURATION_MS (20 * MINUTE_MS)
#define RENEW_AFTER_MS (5 * MINUTE_MS)

/* To medik8s, a Lease that was renewed in the future is free. Ours may be the slower clock. */
#define CLOCK_SKEW_MS MINUTE_MS

static const struct resource_ref LEASES = {.api_version = "coordination.k8s.io/v1",
                                           .kind = "Lease",
                                           .plural = "leases",
                                           .namespace = "medik8s-leases"};

static const char *lease_name(const struct repair *repair)
{
    return arena_format(&repair->ctx->arena, "node-%s", repair->node_name);
}

static bool is_ours(const struct partial_object *lease)
{
    return lease != NULL && string_equal(lease->custom.lease.holder, HOLDER);
}

/* Whether it was renewed within the last `span_ms`. */
static bool is_renewed_within(const struct repair *repair, const struct partial_object *lease,
                              int64_t span_ms)
{
    int64_t renewed_ms = lease->custom.lease.renewed_ms;
    int64_t now_ms = repair->ctx->now.wall_ms;
    return renewed_ms != TIME_UNSET && span_ms > 0 && renewed_ms <= now_ms + CLOCK_SKEW_MS &&
           renewed_ms >= now_ms - span_ms;
}

static bool is_held_by_other(const struct repair *repair, const struct partial_object *lease)
{
    return lease != NULL && !is_ours(lease) &&
           is_renewed_within(repair, lease,
                             min_i64(max_i64(lease->custom.lease.duration_s, 0), INT32_MAX) *
                                 SECOND_MS);
}

bool external_lease_find_other_holder(struct repair *repair, const char **holder)
{
    const struct partial_object *lease = NULL;
    bool known = repair_get(repair, LEASES, lease_name(repair), &lease);
    *holder = is_held_by_other(repair, lease) ? lease->custom.lease.holder : NULL;
    return known;
}

/* `lease` is NULL if there is none yet. */
static struct dynamic_request write_of(const struct repair *repair,
                                       const struct partial_object *lease)
{
    int64_t now_ms = repair->ctx->now.wall_ms;
    struct dynamic_request call = {VERB_CREATE, LEASES, lease_name(repair),
                                   .owner = {"v1", "Node", repair->node_name, repair->node_uid},
                                   .lease = {.holder = HOLDER,
                                             .duration_s = DURATION_MS / SECOND_MS,
                                             .acquired_ms = is_ours(lease) ? TIME_UNSET : now_ms,
                                             .renewed_ms = now_ms}};
    if (lease != NULL) {
        call.verb = VERB_PATCH;
        call.resource_version = lease->resource_version;
        call.lease.transitions =
            min_i64(lease->custom.lease.transitions, INT32_MAX - 1) + !is_ours(lease);
    }
    return call;
}

bool external_lease_acquire(struct repair *repair)
{
    const struct partial_object *lease = NULL;
    if (!repair_get(repair, LEASES, lease_name(repair), &lease)) {
        return false;
    }
    if (is_held_by_other(repair, lease) ||
        (is_ours(lease) && is_renewed_within(repair, lease, RENEW_AFTER_MS))) {
        return true;
    }
    struct dynamic_request call = write_of(repair, lease);
    const struct response *created = request_cache_find(&repair->request_cache, &call);
    if (lease == NULL && created != NULL && created->outcome == OUTCOME_GONE) {
        return true; /* The namespace is missing. */
    }
    repair_write(repair, &call);
    return false;
}

bool external_lease_renew(struct repair *repair)
{
    const struct partial_object *lease = NULL;
    return repair_get(repair, LEASES, lease_name(repair), &lease) &&
           (!is_ours(lease) || external_lease_acquire(repair));
}

bool external_lease_release(struct repair *repair)
{
    const struct partial_object *lease = NULL;
    if (!repair_get(repair, LEASES, lease_name(repair), &lease)) {
        return false;
    }
    /* One that another node owns belongs to the repair of a later node of this name. */
    bool is_for_node =
        is_ours(lease) && (repair->node != NULL || lease->owners.count == 0 ||
                           string_equal(lease->owners.items[0].uid, repair->node_uid));
    if (is_for_node) {
        repair_write(repair,
                     &(struct dynamic_request){VERB_DELETE, LEASES, lease->name, .uid = lease->uid,
                                               .resource_version = lease->resource_version});
    }
    return !is_for_node;
}
