#include "adapters/http/placement_hooks.h"

#include "adapters/codec/object/placement_pod.h"
#include "core/base/instant.h"

/* Well inside the timeout in deploy/components/placement. */
#define PATIENCE_MS (2 * SECOND_MS)

const struct metric PLACEMENT_DECISIONS = {
    .name = "node_warden_placement_decisions_total",
    .help = "Reviews of pods and DaemonSets, by the policy that had a say and what it said.",
    .type = METRIC_COUNTER,
    .labels = {"policy", "result"},
};

/* One review on its way through a pod hook. */
struct hearing {
    struct placement_hooks *hooks;
    const struct admission_review *review;
    struct arena *arena;
    struct admission_answer *answer;
    const struct pod_holder *holder;
    struct placement_request request;
    struct pod_placement before;
};

/* NULL if the review is about no new pod, changed pod or changed DaemonSet template. */
static const struct pod_holder *holder_of(const struct admission_review *review)
{
    const struct admission_request *asked = &review->request;
    const struct pod_holder *holder = pod_holder_find(asked->group, asked->kind);
    bool update = asked->operation == ADMISSION_UPDATE;
    if (holder == NULL || asked->subresource[0] != '\0' ||
        !(update || asked->operation == ADMISSION_CREATE)) {
        return NULL;
    }
    if (pod_holder_is_daemon_set(holder)) {
        /* Otherwise a new label, or a finalizer on its way out, could set off a rollout. */
        return update && pod_holder_keeps_pod(holder, review->object, review->old_object) ? NULL
                                                                                          : holder;
    }
    return pod_holder_is_pod(holder) ? holder : NULL;
}

static bool read_request(struct hearing *hearing, struct error *error)
{
    const struct admission_review *review = hearing->review;
    struct placement_request *request = &hearing->request;
    if (review->request.namespace[0] == '\0') {
        return error_set(error, "request.namespace: is required");
    }
    if (!pod_placement_from_json(hearing->holder, review->object, hearing->arena, &request->pod,
                                 error)) {
        return error_wrap(error, "request.object");
    }
    if (pod_holder_is_daemon_set(hearing->holder)) {
        request->origin = POD_DAEMON_SET_TEMPLATE;
        return true;
    }
    request->origin = pod_origin(&request->pod, review->request.user, review->request.user_groups);
    if (review->request.operation == ADMISSION_CREATE) {
        return true;
    }
    request->before = &hearing->before;
    return pod_placement_from_json(hearing->holder, review->old_object, hearing->arena,
                                   &hearing->before, error) ||
           error_wrap(error, "request.oldObject");
}

/* Waits for the caches where they could be behind. Returns what is still missing, or NULL. */
static const char *choose(struct hearing *hearing, const struct snapshot **snapshot,
                          struct placement_choice *choice)
{
    struct admission_port port = hearing->hooks->snapshots;
    const char *name = hearing->review->request.namespace;
    int64_t patience_ms = PATIENCE_MS;
    do {
        *choice = placement_memo_choose(&hearing->hooks->memo, hearing->arena, *snapshot, name);
        if ((*snapshot)->filled[KIND_PLACEMENT] && !choice->is_guess) {
            return NULL;
        }
    } while (port.borrow_next(port.self, snapshot, &patience_ms));
    if (!(*snapshot)->filled[KIND_PLACEMENT]) {
        return "the placement policies";
    }
    /* A Warn policy stops no pod, not even for want of its namespace. */
    return choice->winner_is_guess
               ? arena_format(hearing->arena, "namespace %.*s", (int)text_fit(name, 63), name)
               : NULL;
}

static void count(const struct hearing *hearing, const struct placement_decision *decision,
                  const char *result)
{
    struct metrics_port metrics = hearing->hooks->mutate.metrics;
    if (decision->policy[0] != '\0') {
        METRIC_RECORD(metrics, &PLACEMENT_DECISIONS, 1, decision->policy, result);
    }
    for (size_t i = 0; i < decision->warned_by.count; i++) {
        METRIC_RECORD(metrics, &PLACEMENT_DECISIONS, 1, decision->warned_by.items[i], "warned");
    }
}

static void mutate(struct hearing *hearing, const struct placement_choice *choice)
{
    struct placement_decision decision =
        placement_mutate(hearing->arena, choice, &hearing->request);
    hearing->answer->verdict.warnings = decision.warnings;
    if (decision.changes.count > 0) {
        hearing->answer->patch = pod_placement_patch(hearing->holder, hearing->review->object,
                                                     &decision, hearing->arena);
    }
    count(hearing, &decision, decision.changes.count > 0 ? "changed" : "unchanged");
}

static void validate(struct hearing *hearing, const struct placement_choice *choice)
{
    struct placement_decision decision =
        placement_validate(hearing->arena, choice, &hearing->request);
    hearing->answer->verdict.warnings = decision.warnings;
    hearing->answer->verdict.denial = decision.denial;
    count(hearing, &decision, decision.denial != NULL ? "denied" : "allowed");
}

static bool hear(struct hearing hearing,
                 void (*decide)(struct hearing *, const struct placement_choice *),
                 struct error *error)
{
    hearing.holder = holder_of(hearing.review);
    if (hearing.holder != NULL && !read_request(&hearing, error)) {
        return false;
    }
    if (hearing.holder == NULL || placement_is_exempt(&hearing.request)) {
        return true;
    }
    struct admission_port port = hearing.hooks->snapshots;
    const struct snapshot *snapshot = port.borrow(port.self);
    struct placement_choice choice;
    const char *missing = choose(&hearing, &snapshot, &choice);
    if (missing == NULL) {
        decide(&hearing, &choice);
    } else {
        /* A denial would also stop the namespaces that are meant to fail open. */
        hearing.answer->failure =
            arena_format(hearing.arena, "node-warden has not seen %s yet", missing);
    }
    port.give_back(port.self, snapshot);
    return true;
}

static bool answer_mutate(void *hooks, const struct admission_review *review, struct arena *arena,
                          struct admission_answer *answer, struct error *error)
{
    return hear((struct hearing){hooks, review, arena, .answer = answer}, mutate, error);
}

static bool answer_validate(void *hooks, const struct admission_review *review, struct arena *arena,
                            struct admission_answer *answer, struct error *error)
{
    return hear((struct hearing){hooks, review, arena, .answer = answer}, validate, error);
}

void placement_hooks_init(struct placement_hooks *hooks, struct admission_port snapshots,
                          struct metrics_port metrics, struct log_port log)
{
    struct admission_hook shared = {.context = hooks, .metrics = metrics, .log = log};
    *hooks = (struct placement_hooks){shared, shared, .snapshots = snapshots};
    hooks->mutate.path = "/mutate-pods";
    hooks->mutate.answer = answer_mutate;
    hooks->validate.path = "/validate-pods";
    hooks->validate.answer = answer_validate;
    hooks->mutate.reads = hooks->validate.reads = POD_PLACEMENT_MEMBERS;
    placement_memo_init(&hooks->memo);
}

void placement_hooks_fini(struct placement_hooks *hooks)
{
    placement_memo_fini(&hooks->memo);
}
