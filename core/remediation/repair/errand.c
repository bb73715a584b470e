#include "core/remediation/repair/errand.h"

enum {
    ITEMS_MAX = 5000
};

struct question {
    const char *description;
    struct call call;
    struct finding finding;
};

void errand_reset(struct errand *errand)
{
    map_fini(&errand->findings);
    arena_fini(&errand->arena);
    errand->open = NULL;
}

bool errand_has_asked(const struct errand *errand, const struct call *call)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    return map_get(&errand->findings, call_describe(&scratch, call)) != NULL;
}

const struct finding *errand_ask(struct errand *errand, struct step *step, const struct call *call)
{
    assert(errand->request_id == 0);
    CLEANUP(arena_fini) struct arena scratch = {0};
    const char *description = call_describe(&scratch, call);
    const struct finding *finding = map_get(&errand->findings, description);
    if (finding != NULL) {
        return finding;
    }
    if (errand->open == NULL || !text_equal(errand->open->description, description)) {
        errand->open = ARENA_NEW(&errand->arena, struct question, 1);
        errand->open->description = arena_text(&errand->arena, description);
        errand->open->call = call_copy(&errand->arena, call);
        errand->open->finding.asked_ms = step->now.monotonic_ms;
    }
    errand->request_id =
        step_request(step, (struct request){
                               .type = REQUEST_CALL,
                               .target = {KIND_NODE, arena_text(&step->arena, description), ""},
                               .call = call_copy(&step->arena, &errand->open->call),
                           });
    return NULL;
}

void errand_forget(struct errand *errand, struct step *step, const struct call *call)
{
    map_remove(&errand->findings, call_describe(&step->arena, call));
}

bool errand_on_reply(struct errand *errand, struct step *step, const struct reply *reply)
{
    if (errand->request_id == 0 || reply->id != errand->request_id) {
        return false;
    }
    struct arena *arena = &errand->arena;
    struct question *question = errand->open;
    struct finding *finding = &question->finding;
    errand->request_id = 0;
    finding->outcome = reply->outcome;
    finding->forbidden = reply->outcome == OUTCOME_REJECTED && reply->forbidden;
    finding->message = arena_text(arena, reply->message);
    finding->answered_ms = step->now.monotonic_ms;

    if (reply->outcome == OUTCOME_UNKNOWN && verb_writes(question->call.verb)) {
        errand->quiet_until_ms = step->now.monotonic_ms + REQUEST_TIMEOUT_MS;
    } else if (reply->outcome == OUTCOME_UNKNOWN && question->call.verb == VERB_LIST &&
               !question->call.small_pages) {
        question->call.small_pages = true; /* A few huge pods must not stop a drain. */
        return true;
    } else if (reply->outcome == OUTCOME_DEFERRED) {
        errand->quiet_until_ms =
            step->now.monotonic_ms + time_earlier(reply->retry_after_ms, MINUTE_MS);
    } else if (reply->outcome == OUTCOME_DONE) {
        const struct answer *answer = &reply->answer;
        for (size_t i = 0; i < answer->items.count; i++) {
            struct item item = item_copy(arena, &answer->items.items[i]);
            *ARENA_APPEND(arena, &finding->items) = item;
        }
        finding->plural = arena_text(arena, answer->plural);
        if (finding->items.count > ITEMS_MAX) {
            finding->outcome = OUTCOME_REJECTED;
            finding->message = arena_format(arena, "there are more than %d", ITEMS_MAX);
        } else if (answer->next_page[0] != '\0') {
            question->call.page = arena_text(arena, answer->next_page);
            return true;
        }
    }
    map_add(&errand->findings, question->description, finding);
    errand->open = NULL;
    return true;
}
