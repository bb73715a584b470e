#include "core/repair/steps/drain_evict.h"

#include "core/base/buffer.h"
#include "core/repair/live_read.h"

enum {
    DEFAULT_GRACE_S = 30,
    BLOCKERS_NAMED = 4,
};

/* A pod that ends this soon is not worth deleting again. */
#define NEARLY_GONE_MS (2 * SECOND_MS)

struct blockers {
    struct pair *items; /* "namespace/name", and why. */
    size_t count;
};

static void add_blocker(struct arena *arena, struct blockers *blockers,
                        const struct partial_object *pod, const char *why)
{
    *ARENA_APPEND(arena, blockers) =
        (struct pair){arena_format(arena, "%s/%s", pod->namespace, pod->name), why};
}

static struct blockers kept_pods(struct arena *arena, const struct drain_progress *progress)
{
    struct blockers blockers = {0};
    for (size_t i = 0; i < progress->count; i++) {
        if (progress->items[i].verdict.action == POD_KEEP) {
            add_blocker(arena, &blockers, progress->items[i].pod, progress->items[i].verdict.why);
        }
    }
    return blockers;
}

/* Status and Events have room for one reason. `explain` gives them all. */
static const char *describe_blockers(struct arena *arena, struct blockers blockers)
{
    if (blockers.count == 0) {
        return NULL;
    }
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text, "cannot evict pod %s: %s", blockers.items[0].key, blockers.items[0].value);
    for (size_t i = 1; i < blockers.count && i < BLOCKERS_NAMED; i++) {
        buffer_format(&text, "%s%s", i == 1 ? "; nor " : ", ", blockers.items[i].key);
    }
    if (blockers.count > BLOCKERS_NAMED) {
        buffer_format(&text, " and %zu more", blockers.count - BLOCKERS_NAMED);
    }
    return arena_string(arena, text.bytes);
}

const char *drain_describe_kept(struct arena *arena, const struct drain_progress *progress)
{
    return describe_blockers(arena, kept_pods(arena, progress));
}

static int64_t grace_s_of(const struct partial_object *pod)
{
    return pod->grace_s != PARTIAL_OBJECT_ABSENT ? pod->grace_s : DEFAULT_GRACE_S;
}

/* `left_ms` is the time until the deadline, which caps the grace period. */
static struct dynamic_request removal_of(const struct partial_object *pod, int64_t left_ms)
{
    /* Zero would free the pod's name while it may still be running. */
    int64_t grace_s = max_i64(left_ms / SECOND_MS, 1);
    return (struct dynamic_request){
        .verb = left_ms <= 0 ? VERB_DELETE : VERB_EVICT,
        .resource = pods_in(pod->namespace),
        .name = pod->name,
        .uid = pod->uid,
        .sets_grace = grace_s < grace_s_of(pod) || partial_object_is_deleting(pod),
        .grace_s = grace_s,
    };
}

static bool is_due(const struct judged_pod *entry, const struct drain_rules *rules,
                   enum pod_wave wave, int64_t left_ms)
{
    const struct partial_object *pod = entry->pod;
    if (entry->verdict.action == POD_AWAIT) {
        return left_ms <= 0 && pod->deletion_ms - rules->now_ms > NEARLY_GONE_MS;
    }
    /* Its successor must be created late enough to be known as one. */
    bool is_early = rules->now_ms < rules->returned_from_ms &&
                    tolerations_tolerate(pod->tolerations, rules->taint);
    /* Waiting for its wave any longer would cost it its grace period. */
    bool is_late = entry->verdict.wave == WAVE_CRITICAL && left_ms / SECOND_MS <= grace_s_of(pod);
    return entry->verdict.action == POD_EVICT && !is_early &&
           (is_late || entry->verdict.wave == wave);
}

/* NULL if the caller must return. */
static const struct response *send_removal(struct repair *repair,
                                           const struct dynamic_request *call)
{
    if (request_cache_find(&repair->request_cache, call) == NULL &&
        !live_read_is_eligible(repair)) {
        return NULL;
    }
    const struct response *response = request_cache_ask(&repair->request_cache, call);
    if (response != NULL && response->outcome == OUTCOME_DEFERRED) {
        repair_fail(repair, call, response);
        return NULL;
    }
    return response;
}

bool drain_evict(struct repair *repair, const struct drain_rules *rules,
                 struct drain_progress *progress, int64_t deadline_ms)
{
    struct arena *arena = &repair->ctx->arena;
    struct blockers blockers = kept_pods(arena, progress);
    struct dynamic_request call;
    const struct response *response = NULL;
    bool all_forbidden = true;
    for (size_t i = 0; i < progress->count; i++) {
        const struct judged_pod *entry = &progress->items[i];
        bool is_own = entry->verdict.wave == WAVE_OUR_OWN;
        /* Our own pod needs its grace period to hand over the Lease, so it has no deadline. */
        int64_t left_ms = is_own ? TIME_NEVER : deadline_ms - rules->now_ms;
        if (!is_due(entry, rules, progress->wave, left_ms)) {
            continue;
        }
        if (is_own && !drain_check_own_pod(repair, entry->pod, &progress->blocker)) {
            return false;
        }
        if (progress->blocker != NULL) {
            return true;
        }
        call = removal_of(entry->pod, left_ms);
        response = send_removal(repair, &call);
        if (response == NULL) {
            return false;
        }
        /* One pod that cannot go must not keep the others. Even a 403 can be about that pod alone:
         * an admission policy gives one, and so does a namespace that is being deleted. */
        all_forbidden &= response->forbidden;
        if (response->outcome == OUTCOME_REJECTED || response->outcome == OUTCOME_UNKNOWN) {
            progress->refused++;
            add_blocker(arena, &blockers, entry->pod, response->message);
        } else {
            progress->accepted++;
        }
    }
    if (response != NULL && all_forbidden) {
        repair_fail(repair, &call, response);
        return false;
    }
    progress->blocker = describe_blockers(arena, blockers);
    return true;
}
