#include "adapters/http/placement_webhooks.h"

#include "adapters/codec/api/placement_review.h"
#include "adapters/codec/object/placement_pod.h"
#include "core/base/instant.h"

/* Well inside the timeout in deploy/components/placement. */
#define TIMEOUT_MS (2 * SECOND_MS)

const struct metric PLACEMENT_DECISIONS = {
    .name = "node_warden_placement_decisions_total",
    .help = "Reviews of pods and DaemonSets, by the policy that had a say and what it said.",
    .type = METRIC_COUNTER,
    .labels = {"policy", "result"},
};

static const struct pod_route {
    const char *path;
    bool mutates;
    bool fail_open;
} ROUTES[] = {
    {"/mutate-pods", .mutates = true},
    {"/validate-pods", .mutates = false},
    {"/mutate-fail-open-pods", .mutates = true, .fail_open = true},
    {"/validate-fail-open-pods", .mutates = false, .fail_open = true},
};

struct pod_webhook {
    struct admission_webhook hook;
    const struct pod_route *route;
    struct placement_webhooks shared;
};

/* Exchanges the snapshot for later ones while the core asks for that, until the time is up. */
static struct placement_choice choose(const struct placement_webhooks *hooks,
                                      const struct placement_review *review, const char *namespace,
                                      const struct snapshot **snapshot, struct arena *arena)
{
    int64_t timeout_ms = TIMEOUT_MS;
    struct placement_choice choice;
    do {
        choice = placement_cache_choose(hooks->cache, arena, *snapshot, namespace);
    } while (placement_review_should_wait(review, *snapshot, &choice) &&
             snapshot_store_acquire_next(hooks->snapshots, snapshot, &timeout_ms));
    return choice;
}

static void conclude(const struct placement_decision *decision, const char *result,
                     struct metrics_port metrics, struct admission_answer *answer)
{
    answer->verdict.warnings = decision->warnings;
    if (decision->policy[0] != '\0') {
        METRIC_RECORD(metrics, &PLACEMENT_DECISIONS, 1, decision->policy, result);
    }
    for (size_t i = 0; i < decision->warned_by.count; i++) {
        METRIC_RECORD(metrics, &PLACEMENT_DECISIONS, 1, decision->warned_by.items[i], "warned");
    }
}

static bool answer_review(void *context, const struct admission_review *json, struct arena *arena,
                          struct admission_answer *answer, struct error *error)
{
    const struct pod_webhook *hook = context;
    const struct placement_webhooks *shared = &hook->shared;
    struct placement_review review = {.fail_open = hook->route->fail_open,
                                      .stamps = shared->in_cluster};
    if (!placement_review_counts(&json->request)) {
        return true;
    }
    if (!placement_review_from_json(json, arena, &review, error)) {
        return false;
    }
    const struct snapshot *snapshot = snapshot_store_acquire(shared->snapshots);
    struct placement_choice choice =
        choose(shared, &review, json->request.namespace, &snapshot, arena);
    answer->failure = placement_review_failure(arena, &review, snapshot, &choice);
    if (answer->failure == NULL && hook->route->mutates) {
        struct placement_mutation mutation = placement_review_mutate(arena, &review, &choice);
        answer->patch = placement_mutation_patch(json, &mutation, arena);
        conclude(&mutation.decision, mutation.decision.changes.count > 0 ? "changed" : "unchanged",
                 shared->metrics, answer);
    } else if (answer->failure == NULL) {
        struct placement_decision decision = placement_review_validate(arena, &review, &choice);
        answer->verdict.denial = decision.denial;
        conclude(&decision, decision.denial != NULL ? "denied" : "allowed", shared->metrics,
                 answer);
    }
    snapshot_store_release(shared->snapshots, snapshot);
    return true;
}

void placement_webhooks_route(const struct placement_webhooks *hooks, struct arena *arena,
                              struct http_routes *routes)
{
    for (const struct pod_route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (hooks->in_cluster || !route->fail_open) {
            struct pod_webhook *hook = ARENA_NEW(arena, struct pod_webhook, 1);
            *hook = (struct pod_webhook){
                .hook = {route->path, hook, answer_review, hooks->metrics, hooks->log,
                         route->mutates ? POD_MUTATION_MEMBERS : POD_PLACEMENT_MEMBERS},
                .route = route,
                .shared = *hooks,
            };
            *ARENA_APPEND(arena, routes) = admission_webhook_route(&hook->hook);
        }
    }
}
