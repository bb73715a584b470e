#include "core/history/history.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/history/episodes.h"
#include "core/history/retention.h"
#include "core/io/context.h"
#include "core/view.h"

#define LIST_INTERVAL_MS (6 * HOUR_MS) /* To notice what people have deleted or restored. */
#define LIST_GAP_MS (10 * SECOND_MS)
#define RETRY_MAX_MS MINUTE_MS

enum {
    /* After this many failed lists, the steps that wait for the first one are given up. */
    LIST_FAILURES_MAX = 8
};

struct history {
    const struct engine *engine;
    struct engine_context ctx;
    struct random random;
    struct episodes episodes;
    struct retention retention;

    /* All times are monotonic. */
    int64_t list_due_ms;
    int64_t listed_ms;
    int64_t created_by_ms; /* Until then our last create may land, and a list could miss it. */
    char *next_page;       /* NULL unless a list is under way. */

    uint64_t request_id; /* 0 unless one is in flight and its reply is still wanted. */
    enum history_verb verb;
    struct episode *writing;
    uint64_t writing_revision;
    struct arena stored_arena;
    const struct node_repair *stored; /* The NodeRepair of `writing`, as just read, or NULL. */

    unsigned failures;
    int64_t retry_ms;
    char *problem; /* Why the last request failed, if that is worth a warning. */
    bool has_warned;
};

struct history *history_new(const struct engine *engine)
{
    struct history *history = memory_new(sizeof *history);
    history->engine = engine;
    history->ctx.lead_until_ms = INT64_MIN;
    return history;
}

static void stop_writing(struct history *history)
{
    history->writing = NULL;
    history->stored = NULL;
    arena_fini(&history->stored_arena);
}

/* NodeRepairs may change while another process leads, so they are listed again. */
static void start_over(struct history *history)
{
    stop_writing(history);
    episodes_fini(&history->episodes);
    retention_fini(&history->retention);
    string_replace(&history->next_page, NULL);
    history->request_id = 0;
    history->list_due_ms = history->created_by_ms;
}

void history_free(struct history *history)
{
    if (history != NULL) {
        start_over(history);
        context_fini(&history->ctx);
        free(history->problem);
        free(history);
    }
}

void history_observe(struct history *history, const struct input *input, struct instant now,
                     struct effects effects)
{
    if (input->type == INPUT_LEAD) {
        if (now.monotonic_ms >= history->ctx.lead_until_ms) {
            start_over(history);
        }
        history->ctx.lead_until_ms = input->lead_until_ms;
    }
    if (now.monotonic_ms < history->ctx.lead_until_ms) {
        episodes_observe(&history->episodes, history->engine, input, now, effects);
    }
}

static void on_page(struct history *history, const struct history_answer *answer,
                    struct instant now)
{
    for (size_t i = 0; i < answer->items.count; i++) {
        const struct node_repair *stored = &answer->items.items[i];
        retention_on_listed(&history->retention, stored);
        if (!node_repair_has_ended(stored)) {
            episodes_adopt(&history->episodes, stored, now);
        }
    }
    bool is_last = answer->next_page[0] == '\0';
    string_replace(&history->next_page, is_last ? NULL : answer->next_page);
    if (is_last) {
        history->episodes.has_adopted = history->episodes.needs_scan = true;
        history->episodes.scan_after_ms = 0;
        history->listed_ms = now.monotonic_ms;
        history->list_due_ms = now.monotonic_ms + LIST_INTERVAL_MS;
    }
}

static void list_soon(struct history *history)
{
    history->list_due_ms = min_i64(history->list_due_ms, history->listed_ms + LIST_GAP_MS);
}

static void on_written(struct history *history)
{
    history->retention.count += history->verb == HISTORY_CREATE ? 1 : 0;
    history->retention.is_partial |= node_repair_has_ended(&history->writing->news);
    episodes_on_written(&history->episodes, history->writing, history->writing_revision);
    stop_writing(history);
    string_replace(&history->problem, NULL);
    history->has_warned = false;
}

static void on_deleted(struct history *history)
{
    retention_on_deleted(&history->retention);
    if (history->retention.oldest.count == 0 && history->retention.is_partial) {
        list_soon(history);
    }
}

static void on_found(struct history *history, const struct node_repair *found)
{
    struct node_repair *stored = ARENA_NEW(&history->stored_arena, struct node_repair, 1);
    *stored = node_repair_copy(&history->stored_arena, found);
    history->stored = stored;
}

static void on_failure(struct history *history, const struct reply *reply, struct instant now)
{
    bool is_refused = reply->outcome == OUTCOME_REJECTED || reply->outcome == OUTCOME_GONE;
    history->failures++;
    int64_t delay_ms =
        random_backoff_ms(&history->random, history->failures, SECOND_MS, RETRY_MAX_MS);
    history->retry_ms =
        now.monotonic_ms + max_i64(delay_ms, min_i64(reply->retry_after_ms, RETRY_MAX_MS));
    string_replace(&history->problem, is_refused ? reply->message : NULL);
    if (history->writing != NULL) { /* The episode goes last, to hold up no other. */
        episodes_postpone(&history->episodes, history->writing,
                          history->retry_ms + (is_refused ? delay_ms : 0));
        stop_writing(history);
    }
    if (history->verb == HISTORY_LIST) {
        string_replace(&history->next_page, NULL);
        history->list_due_ms = 0;
        if (history->failures >= LIST_FAILURES_MAX) {
            start_over(history);
            history->episodes.needs_scan = true;
        }
    }
}

/* False if the reply is a failure. */
static bool take_reply(struct history *history, const struct reply *reply, struct instant now)
{
    bool done = reply->outcome == OUTCOME_DONE;
    bool gone = reply->outcome == OUTCOME_GONE;
    enum history_verb verb = history->verb;
    if (verb == HISTORY_LIST && done) {
        on_page(history, &reply->history, now);
    } else if (verb == HISTORY_DELETE && (done || gone)) {
        on_deleted(history);
    } else if (verb == HISTORY_GET && done && reply->history.items.count == 1) {
        on_found(history, &reply->history.items.items[0]);
    } else if (verb == HISTORY_GET && gone) { /* Someone has deleted it, so it is made again. */
        history->writing->is_stored = false;
    } else if ((verb == HISTORY_CREATE || verb == HISTORY_UPDATE) && done) {
        on_written(history);
    } else if (verb == HISTORY_CREATE &&
               (reply->outcome == OUTCOME_CONFLICT || reply->outcome == OUTCOME_UNKNOWN)) {
        /* The NodeRepair may exist. To count it once too often only prunes one early. */
        history->writing->is_stored = true;
        history->retention.count++;
        return reply->outcome == OUTCOME_CONFLICT;
    } else {
        return false;
    }
    return true;
}

void history_on_reply(struct history *history, const struct reply *reply, struct instant now)
{
    if (reply->id != history->request_id) {
        return;
    }
    history->request_id = 0;
    if (!take_reply(history, reply, now)) {
        on_failure(history, reply, now);
    } else if (history->writing == NULL && history->next_page == NULL) {
        history->failures = 0;
    }
}

static int64_t request_due_ms(const struct history *history, struct instant now)
{
    /* Taints go first. */
    if (history->request_id != 0 || view_backlog(history->engine) > 0) {
        return TIME_NEVER;
    }
    int64_t due_ms = history->list_due_ms;
    if (history->writing != NULL || history->next_page != NULL ||
        retention_next(&history->retention, 0, now.wall_ms) != NULL) {
        due_ms = 0;
    } else if (history->episodes.has_adopted) {
        due_ms = min_i64(due_ms, heap_first_key(&history->episodes.due));
        due_ms =
            min_i64(due_ms, instant_monotonic_at(now, retention_expiry_ms(&history->retention)));
    }
    return max_i64(due_ms, history->retry_ms);
}

static bool may_work(const struct history *history, struct instant now)
{
    return now.monotonic_ms < history->ctx.lead_until_ms && view_is_current(history->engine);
}

static bool owes_warning(const struct history *history)
{
    return history->problem != NULL && !history->has_warned && history->failures > 0 &&
           history->episodes.open.count + history->episodes.ended.count > 0;
}

int64_t history_deadline_ms(const struct history *history, struct instant now)
{
    if (!may_work(history, now)) {
        return TIME_NEVER;
    }
    return owes_warning(history)
               ? now.monotonic_ms
               : min_i64(episodes_scan_due_ms(&history->episodes), request_due_ms(history, now));
}

static void send(struct history *history, enum history_verb verb, const char *name,
                 const struct node_repair *repair)
{
    struct arena *arena = &history->ctx.arena;
    const char *page = verb == HISTORY_LIST && history->next_page != NULL ? history->next_page : "";
    struct history_request call = {verb, arena_string(arena, name), arena_string(arena, page),
                                   repair};
    history->verb = verb;
    if (verb == HISTORY_CREATE) {
        history->created_by_ms =
            history->ctx.now.monotonic_ms + REQUEST_TIMEOUT_MS + WRITE_TIMEOUT_MAX_MS;
    }
    history->request_id =
        context_request(&history->ctx, (struct request){.type = REQUEST_HISTORY,
                                                        .target = {KIND_NODE, call.name, ""},
                                                        .history = call});
}

/* Open episodes are never pruned, so with 2,000 of those a further one has to wait. */
static void make_room(struct history *history)
{
    struct engine_context *ctx = &history->ctx;
    const char *oldest = retention_next(&history->retention, 1, ctx->now.wall_ms);
    if (oldest != NULL) {
        send(history, HISTORY_DELETE, oldest, NULL);
        return;
    }
    if (history->retention.is_partial) {
        list_soon(history);
    }
    episodes_postpone(&history->episodes, history->writing, ctx->now.monotonic_ms + LIST_GAP_MS);
    stop_writing(history);
}

static void write_episode(struct history *history)
{
    struct arena *arena = &history->ctx.arena;
    const struct episode *episode = history->writing;
    const struct node_repair *stored = history->stored;
    if (episode->is_stored && stored == NULL) {
        send(history, HISTORY_GET, episode->news.name, NULL);
    } else if (stored == NULL && retention_is_full(&history->retention, 1)) {
        make_room(history);
    } else {
        struct node_repair *merged = ARENA_NEW(arena, struct node_repair, 1);
        *merged =
            node_repair_merge(arena, stored != NULL ? stored : &episode->news, &episode->news);
        history->writing_revision = episode->revision;
        send(history, stored != NULL ? HISTORY_UPDATE : HISTORY_CREATE, merged->name, merged);
    }
}

static void send_next(struct history *history)
{
    struct instant now = history->ctx.now;
    if (history->writing == NULL &&
        (history->next_page != NULL || now.monotonic_ms >= history->list_due_ms)) {
        if (history->next_page == NULL) {
            retention_fini(&history->retention);
        }
        send(history, HISTORY_LIST, "", NULL);
        return;
    }
    if (history->writing == NULL) {
        history->writing = episodes_take_due(&history->episodes, now.monotonic_ms);
    }
    const char *expired = retention_next(&history->retention, 0, now.wall_ms);
    if (history->writing != NULL) {
        write_episode(history);
    } else if (expired != NULL) {
        send(history, HISTORY_DELETE, expired, NULL);
    }
}

struct effects history_tick(struct history *history, struct instant now)
{
    struct engine_context *ctx = &history->ctx;
    context_begin(ctx, now);
    if (!may_work(history, now)) {
        return ctx->effects;
    }
    if (now.monotonic_ms >= episodes_scan_due_ms(&history->episodes)) {
        episodes_scan(&history->episodes, history->engine, now);
    }
    if (owes_warning(history)) {
        history->has_warned = true;
        CONTEXT_LOG(ctx, LOG_WARNING, "cannot keep the history in NodeRepairs; all else goes on",
                    {"cause", history->problem},
                    {"remedy", "apply this release's CRDs and ClusterRole"});
    }
    if (now.monotonic_ms >= request_due_ms(history, now)) {
        send_next(history);
    }
    return ctx->effects;
}
