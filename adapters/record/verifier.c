#include "adapters/record/verifier.h"

#include "adapters/record/status_match.h"
#include "core/base/memory.h"
#include "core/model/annotations.h"
#include "core/view.h"

enum {
    /* Between two inputs. It bounds the work for a clock that leaps by years. */
    OWN_TICKS_MAX = 1000,
    /* How far apart in time the two sides may do the same thing. */
    ACTION_TOLERANCE_MS = RECORDING_LATE_MS,
};

struct verifier {
    struct engine *engine;
    struct verifier_observer observer;
    size_t status_list_limit;

    size_t input_line; /* 0 before the first input. */
    struct instant now;
    bool input_skipped; /* The input was the reply to a request that the replay did not send. */
    bool mentioned[KIND_COUNT]; /* The recorded release asked for each kind that it knew. */
    bool asked[KIND_COUNT];

    struct request_matcher request_matcher;
    struct action_diff action_diff;
    struct arena arena;
    size_t held_line; /* Of the latest recorded patch that this release was seen to hold back. */
    char *held_why;
    bool differs;
    struct difference difference;
};

struct verifier *verifier_new(const struct engine_options *options,
                              struct verifier_observer observer)
{
    struct verifier *verifier = memory_new(sizeof *verifier);
    verifier->engine = engine_new(options);
    verifier->observer = observer;
    verifier->status_list_limit = options->status_list_limit;
    return verifier;
}

void verifier_free(struct verifier *verifier)
{
    if (verifier != NULL) {
        engine_free(verifier->engine);
        request_matcher_fini(&verifier->request_matcher);
        action_diff_fini(&verifier->action_diff);
        arena_fini(&verifier->arena);
        free(verifier->held_why);
        free(verifier);
    }
}

const struct engine *verifier_engine(const struct verifier *verifier)
{
    return verifier->engine;
}

static void note_effect(struct verifier *verifier, const struct effect *effect,
                        struct action_source action_source)
{
    action_diff_add(&verifier->action_diff, effect, action_source);
    if (effect->type == EFFECT_REQUEST) {
        request_matcher_add(&verifier->request_matcher, action_source.side, &effect->request,
                            action_source.now.monotonic_ms);
    } else if (effect->type == EFFECT_SYNC && action_source.side == SIDE_REPLAYED) {
        verifier->asked[effect->kind] = true;
    }
}

static void step(struct verifier *verifier, const struct input *input)
{
    struct effects effects = engine_handle(verifier->engine, input, verifier->now);
    verifier->observer.stepped(verifier->observer.context, input, verifier->now, effects);
    for (size_t i = 0; i < effects.count; i++) {
        note_effect(
            verifier, &effects.items[i],
            (struct action_source){SIDE_REPLAYED, verifier->input_line, verifier->now, false});
    }
}

static void answer(struct verifier *verifier, const struct request_pair *request_pair,
                   struct reply reply)
{
    reply.id = request_pair->ids[SIDE_REPLAYED];
    reply.type = request_pair->type;
    step(verifier, &(struct input){.type = INPUT_REPLY, .reply = &reply});
}

static void accept_label_patch(struct verifier *verifier, const struct request_pair *patch)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *version =
        arena_format(&arena, "replayed-%llu", (unsigned long long)patch->ids[SIDE_REPLAYED]);
    answer(verifier, patch,
           (struct reply){.outcome = OUTCOME_DONE, .message = "", .resource_version = version});
    const struct node *cached = view_find_node(verifier->engine, patch->name);
    if (cached != NULL) {
        struct node node = node_copy(&arena, cached);
        struct pair label = {LABEL_TAINTED, patch->sets_label ? "true" : NULL};
        node.labels = labels_patched(&arena, node.labels, (struct string_map){&label, 1});
        node.resource_version = version;
        step(verifier, &(struct input){INPUT_UPSERT_NODE, KIND_NODE, .node = &node});
    }
}

/* Answers these as the server would, or each would hold up the next real patch of its node. */
static void accept_label_patches(struct verifier *verifier)
{
    struct request_pair *patch = NULL;
    while ((patch = request_matcher_take_label_patch(&verifier->request_matcher)) != NULL) {
        accept_label_patch(verifier, patch);
        free(patch);
    }
}

static void answer_unrecorded_requests(struct verifier *verifier)
{
    accept_label_patches(verifier);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (verifier->asked[kind] && !verifier->mentioned[kind]) {
            verifier->asked[kind] = false;
            step(verifier, &(struct input){.type = INPUT_KIND_ABSENT, .kind = kind});
        }
    }
    /* A node's patch holds one of a few slots. Other writes are best left unanswered: the next
     * version of the object ends the wait, while a failure would use up jitter. */
    struct request_pair *abandoned = NULL;
    while ((abandoned = request_matcher_take_abandoned(&verifier->request_matcher,
                                                       verifier->now.monotonic_ms))) {
        if (abandoned->type == REQUEST_PATCH_NODE) {
            answer(
                verifier, abandoned,
                (struct reply){.outcome = OUTCOME_DEFERRED, .message = "", .resource_version = ""});
        }
        free(abandoned);
    }
}

/* The recorded ticks are those that the recorded release wanted. Without these, an engine that
 * would have acted sooner could pass for the same. */
static void tick_where_overdue(struct verifier *verifier, int64_t next_input_ms)
{
    for (int ticks = 0; ticks < OWN_TICKS_MAX; ticks++) {
        int64_t deadline_ms = engine_deadline_ms(verifier->engine, verifier->now);
        if (deadline_ms >= next_input_ms - RECORDING_LATE_MS) {
            return;
        }
        int64_t wait_ms =
            max_i64(deadline_ms, verifier->now.monotonic_ms) - verifier->now.monotonic_ms;
        verifier->now.wall_ms += wait_ms;
        verifier->now.monotonic_ms += wait_ms;
        step(verifier, &(struct input){.type = INPUT_TICK});
        accept_label_patches(verifier);
    }
}

static void compare_actions(struct verifier *verifier, int64_t before_ms)
{
    verifier->differs = action_diff_differ(&verifier->action_diff, before_ms, &verifier->arena,
                                           &verifier->difference);
    if (verifier->differs && verifier->difference.line == verifier->held_line) {
        verifier->difference.why = verifier->held_why;
    }
}

/* A patch counts as a difference only some time later, when the cause may be gone. So the engine is
 * asked now, about the one that would be shown. */
static void note_why_held(struct verifier *verifier, const char *node, size_t line)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct waits waits = view_waits(verifier->engine, &arena);
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        if (string_equal(wait->node, node)) {
            verifier->held_line = line;
            string_replace(&verifier->held_why,
                           arena_format(&arena, "%s/%s waits: %s%s%s",
                                        kind_names(wait->by.kind)->kind, wait->by.name,
                                        wait->reason, wait->detail[0] != '\0' ? ", " : "",
                                        wait->detail));
            return;
        }
    }
}

void verifier_approach(struct verifier *verifier, const struct recorded *recorded)
{
    assert(!verifier->differs);
    const struct record *record = &recorded->record;
    if (record->type == RECORD_INPUT || record->type == RECORD_HEARTBEAT) {
        answer_unrecorded_requests(verifier);
        if (!record->late && verifier->input_line > 0) {
            tick_where_overdue(verifier, record->now.monotonic_ms);
        }
    }
    compare_actions(verifier, record->now.monotonic_ms - ACTION_TOLERANCE_MS);
}

static void play_reply(struct verifier *verifier, const struct reply *reply)
{
    struct request_pair *request_pair =
        request_matcher_take_answered(&verifier->request_matcher, reply->id);
    if (request_pair == NULL) {
        return;
    }
    verifier->input_skipped = request_pair->ids[SIDE_REPLAYED] == 0;
    if (!verifier->input_skipped) {
        answer(verifier, request_pair, *reply);
    }
    if (request_pair->type == REQUEST_PATCH_NODE &&
        (reply->outcome == OUTCOME_DONE || reply->outcome == OUTCOME_GONE)) {
        action_diff_conclude(&verifier->action_diff, request_pair->name);
    }
    free(request_pair);
}

static void play_input(struct verifier *verifier, const struct recorded *recorded)
{
    verifier->input_line = recorded->line;
    verifier->now = recorded->record.now;
    verifier->input_skipped = false;
    if (recorded->record.input.type == INPUT_REPLY) {
        play_reply(verifier, recorded->record.input.reply);
    } else {
        step(verifier, &recorded->record.input);
    }
}

static struct status status_of(struct verifier *verifier, const struct target *target)
{
    size_t count = target->kind != KIND_NODE ? view_count(verifier->engine, target->kind) : 0;
    for (size_t i = 0; i < count; i++) {
        if (string_equal(view_object(verifier->engine, target->kind, i)->name, target->name)) {
            return view_status(verifier->engine, target->kind, i, verifier->status_list_limit,
                               &verifier->arena);
        }
    }
    return (struct status){0};
}

/* Against the engine's view and not its writes, so it does not matter when this release writes. */
static void compare_status(struct verifier *verifier, const struct request *request, size_t line)
{
    arena_reset(&verifier->arena);
    struct status replayed = status_of(verifier, &request->target);
    struct difference difference = {.line = line, .wall_ms = verifier->now.wall_ms};
    if (!status_differs(&request->status, &replayed, &verifier->arena, &difference)) {
        return;
    }
    difference.subject = arena_format(&verifier->arena, "%s/%s",
                                      kind_names(request->target.kind)->kind, request->target.name);
    /* An action that is still unmatched came first, and is the likelier cause. */
    compare_actions(verifier, TIME_NEVER);
    if (!verifier->differs) {
        verifier->differs = true;
        verifier->difference = difference;
    }
}

/* The recorded release may have replaced its watch over a write that this one never sent. It saw
 * nothing from then until the new list, so this one must not either. */
static void follow_sync(struct verifier *verifier, enum kind kind)
{
    if (!verifier->asked[kind]) {
        step(verifier, &(struct input){INPUT_WATCH_LOST, kind, .message = "given up"});
    }
    verifier->asked[kind] = false;
    verifier->mentioned[kind] = true;
}

void verifier_play(struct verifier *verifier, const struct recorded *recorded)
{
    assert(!verifier->differs);
    const struct record *record = &recorded->record;
    if (record->type == RECORD_EFFECT) {
        const struct effect *effect = &record->effect;
        bool all_matched = verifier->action_diff.unmatched.count == 0;
        note_effect(verifier, effect,
                    (struct action_source){SIDE_RECORDED, recorded->line, record->now,
                                           verifier->input_skipped});
        if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_WRITE_STATUS) {
            compare_status(verifier, &effect->request, recorded->line);
        } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_PATCH_NODE &&
                   all_matched && verifier->action_diff.unmatched.count > 0) {
            note_why_held(verifier, effect->request.target.name, recorded->line);
        } else if (effect->type == EFFECT_SYNC) {
            follow_sync(verifier, effect->kind);
        }
    } else if (record->type == RECORD_END) {
        if (record->end == RECORDING_UNFINISHED) {
            action_diff_excuse_from(&verifier->action_diff, verifier->input_line);
        }
        compare_actions(verifier, TIME_NEVER);
    } else {
        play_input(verifier, recorded);
    }
}

const struct difference *verifier_difference(const struct verifier *verifier)
{
    return verifier->differs ? &verifier->difference : NULL;
}
