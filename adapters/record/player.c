#include "adapters/record/player.h"

#include "adapters/record/status_match.h"
#include "core/base/memory.h"
#include "core/view.h"

enum {
    /* Between two inputs. It bounds the work for a clock that leaps by years. */
    OWN_TICKS_MAX = 1000,
    /* How far apart in time the two sides may do the same thing. */
    DEED_TOLERANCE_MS = RECORDING_LATE_MS,
};

struct player {
    struct engine *engine;
    struct player_observer observer;
    size_t status_list_limit;

    size_t input_line; /* 0 before the first input. */
    struct instant now;
    bool input_skipped;         /* It was the reply to a request that the replay did not send. */
    bool mentioned[KIND_COUNT]; /* The recorded release asked for each kind that it knew. */
    bool asked[KIND_COUNT];

    struct exchanges exchanges;
    struct deeds deeds;
    struct arena arena;
    bool differs;
    struct difference difference;
};

struct player *player_new(const struct engine_options *options, struct player_observer observer)
{
    struct player *player = memory_new(sizeof *player);
    player->engine = engine_new(options);
    player->observer = observer;
    player->status_list_limit = options->status_list_limit;
    return player;
}

void player_free(struct player *player)
{
    if (player != NULL) {
        engine_free(player->engine);
        exchanges_fini(&player->exchanges);
        deeds_fini(&player->deeds);
        arena_fini(&player->arena);
        free(player);
    }
}

static void note_effect(struct player *player, const struct effect *effect,
                        struct occasion occasion)
{
    deeds_add(&player->deeds, effect, occasion);
    if (effect->type == EFFECT_REQUEST) {
        exchanges_add(&player->exchanges, occasion.side, &effect->request,
                      occasion.now.monotonic_ms);
    } else if (effect->type == EFFECT_SYNC && occasion.side == SIDE_REPLAYED) {
        player->asked[effect->kind] = true;
    }
}

static void step(struct player *player, const struct input *input)
{
    struct effects effects = engine_step(player->engine, input, player->now);
    player->observer.stepped(player->observer.context, input, player->now, effects);
    for (size_t i = 0; i < effects.count; i++) {
        note_effect(player, &effects.items[i],
                    (struct occasion){SIDE_REPLAYED, player->input_line, player->now, false});
    }
}

static void answer(struct player *player, const struct exchange *exchange, struct reply reply)
{
    reply.id = exchange->ids[SIDE_REPLAYED];
    reply.type = exchange->type;
    step(player, &(struct input){.type = INPUT_REPLY, .reply = &reply});
}

static void answer_for_the_recording(struct player *player)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (player->asked[kind] && !player->mentioned[kind]) {
            player->asked[kind] = false;
            step(player, &(struct input){.type = INPUT_KIND_ABSENT, .kind = kind});
        }
    }
    /* A node's patch holds one of a few slots. Other writes are best left unanswered: the next
     * version of the object ends the wait, while a failure would use up jitter. */
    struct exchange *abandoned = NULL;
    while ((abandoned = exchanges_take_abandoned(&player->exchanges, player->now.monotonic_ms))) {
        if (abandoned->type == REQUEST_PATCH_NODE) {
            answer(player, abandoned,
                   (struct reply){.outcome = OUTCOME_DEFERRED, .message = "", .version = ""});
        }
        free(abandoned);
    }
}

/* The recorded ticks are those that the recorded release wanted. Without these, an engine that
 * would have acted sooner could pass for the same. */
static void tick_where_overdue(struct player *player, int64_t next_input_ms)
{
    for (int ticks = 0; ticks < OWN_TICKS_MAX; ticks++) {
        int64_t deadline_ms = engine_deadline_ms(player->engine, player->now);
        if (deadline_ms >= next_input_ms - RECORDING_LATE_MS) {
            return;
        }
        int64_t wait_ms =
            time_later(deadline_ms, player->now.monotonic_ms) - player->now.monotonic_ms;
        player->now.wall_ms += wait_ms;
        player->now.monotonic_ms += wait_ms;
        step(player, &(struct input){.type = INPUT_TICK});
    }
}

static void judge_deeds(struct player *player, int64_t before_ms)
{
    player->differs = deeds_differ(&player->deeds, before_ms, &player->arena, &player->difference);
}

void player_approach(struct player *player, const struct recorded *recorded)
{
    assert(!player->differs);
    const struct record *record = &recorded->record;
    if (record->type == RECORD_INPUT || record->type == RECORD_HEARTBEAT) {
        answer_for_the_recording(player);
        if (!record->late && player->input_line > 0) {
            tick_where_overdue(player, record->now.monotonic_ms);
        }
    }
    judge_deeds(player, record->now.monotonic_ms - DEED_TOLERANCE_MS);
}

static void play_reply(struct player *player, const struct reply *reply)
{
    struct exchange *exchange = exchanges_take_answered(&player->exchanges, reply->id);
    if (exchange == NULL) {
        return;
    }
    player->input_skipped = exchange->ids[SIDE_REPLAYED] == 0;
    if (!player->input_skipped) {
        answer(player, exchange, *reply);
    }
    if (exchange->type == REQUEST_PATCH_NODE &&
        (reply->outcome == OUTCOME_DONE || reply->outcome == OUTCOME_GONE)) {
        deeds_conclude(&player->deeds, exchange->name);
    }
    free(exchange);
}

static void play_input(struct player *player, const struct recorded *recorded)
{
    player->input_line = recorded->line;
    player->now = recorded->record.now;
    player->input_skipped = false;
    if (recorded->record.input.type == INPUT_REPLY) {
        play_reply(player, recorded->record.input.reply);
    } else {
        step(player, &recorded->record.input);
    }
}

static struct status status_of(struct player *player, const struct target *target)
{
    size_t count = target->kind != KIND_NODE ? view_count(player->engine, target->kind) : 0;
    for (size_t i = 0; i < count; i++) {
        if (text_equal(view_object(player->engine, target->kind, i)->name, target->name)) {
            return view_status(player->engine, target->kind, i, player->status_list_limit,
                               &player->arena);
        }
    }
    return (struct status){0};
}

/* Against the engine's view and not its writes, so it does not matter when this release writes. */
static void judge_status(struct player *player, const struct request *request, size_t line)
{
    arena_reset(&player->arena);
    struct status replayed = status_of(player, &request->target);
    struct difference difference = {.line = line, .wall_ms = player->now.wall_ms};
    if (!status_differs(&request->status, &replayed, &player->arena, &difference)) {
        return;
    }
    difference.subject = arena_format(&player->arena, "%s/%s",
                                      kind_names(request->target.kind)->kind, request->target.name);
    /* A deed that is still unmatched came first, and is the likelier cause. */
    judge_deeds(player, TIME_NEVER);
    if (!player->differs) {
        player->differs = true;
        player->difference = difference;
    }
}

/* The recorded release may have doubted its watch over a write that this one never sent. It was
 * blind from then until the new list, so this one must be too. */
static void follow_sync(struct player *player, enum kind kind)
{
    if (!player->asked[kind]) {
        step(player, &(struct input){INPUT_WATCH_LOST, kind, .message = "given up"});
    }
    player->asked[kind] = false;
    player->mentioned[kind] = true;
}

void player_play(struct player *player, const struct recorded *recorded)
{
    assert(!player->differs);
    const struct record *record = &recorded->record;
    if (record->type == RECORD_EFFECT) {
        const struct effect *effect = &record->effect;
        note_effect(
            player, effect,
            (struct occasion){SIDE_RECORDED, recorded->line, record->now, player->input_skipped});
        if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_WRITE_STATUS) {
            judge_status(player, &effect->request, recorded->line);
        } else if (effect->type == EFFECT_SYNC) {
            follow_sync(player, effect->kind);
        }
    } else if (record->type == RECORD_END) {
        if (record->end == RECORDING_UNFINISHED) {
            deeds_excuse_from(&player->deeds, player->input_line);
        }
        judge_deeds(player, TIME_NEVER);
    } else {
        play_input(player, recorded);
    }
}

const struct difference *player_difference(const struct player *player)
{
    return player->differs ? &player->difference : NULL;
}
