#include "adapters/http/object_hook.h"

#include "adapters/codec/object/object_json.h"
#include "core/admission/review.h"
#include "core/base/instant.h"

/* For a cache that is about to catch up. The API server waits far longer. */
#define PATIENCE_MS SECOND_MS

struct object_hook {
    struct admission_hook hook;
    enum kind kind;
    struct admission_port admission;
};

static enum proposal_reach reach_of(const struct admission_review *review)
{
    if (review->request.operation == ADMISSION_CREATE) {
        return PROPOSAL_NEW;
    }
    if (review->request.operation != ADMISSION_UPDATE || admission_review_keeps_spec(review)) {
        return PROPOSAL_KEEPS_SPEC;
    }
    return admission_review_keeps_spec_except(review, "paused") ? PROPOSAL_CHANGES_PAUSE
                                                                : PROPOSAL_CHANGES_SPEC;
}

static struct verdict judge(struct admission_port admission, struct proposal proposal,
                            struct arena *arena)
{
    int64_t patience_ms = PATIENCE_MS;
    const struct snapshot *snapshot = admission.borrow(admission.self);
    struct verdict verdict = review_proposal(proposal, snapshot, arena);
    while (verdict.retriable && admission.borrow_next(admission.self, &snapshot, &patience_ms)) {
        verdict = review_proposal(proposal, snapshot, arena);
    }
    admission.give_back(admission.self, snapshot);
    return verdict;
}

static bool answer_review(void *context, const struct admission_review *review, struct arena *arena,
                          struct admission_answer *answer, struct error *error)
{
    const struct object_hook *hook = context;
    const char *kind = kind_names(hook->kind)->kind;
    if (!text_equal(review->request.kind, kind)) {
        return error_set(error, "request.kind: this path reviews only %s", kind);
    }
    if (review->object == NULL) {
        return true; /* A deletion. */
    }
    struct object *object = NULL;
    if (!object_from_json(hook->kind, review->object, SCHEMA_LENIENT, &object, error)) {
        return error_wrap(error, "request.object");
    }
    answer->verdict = judge(hook->admission, (struct proposal){object, reach_of(review)}, arena);
    object_release(object);
    return true;
}

void object_hooks_route(struct admission_port admission, struct metrics_port metrics,
                        struct log_port log, struct arena *arena, struct http_routes *routes)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (review_covers(kind)) {
            struct object_hook *hook = ARENA_NEW(arena, struct object_hook, 1);
            *hook = (struct object_hook){
                .hook = {review_path(kind, arena), hook, answer_review, metrics, log, NULL},
                .kind = kind,
                .admission = admission,
            };
            *ARENA_APPEND(arena, routes) = admission_hook_route(&hook->hook);
        }
    }
}
