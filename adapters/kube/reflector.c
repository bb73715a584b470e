#include "adapters/kube/reflector.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/codec/api/http_status.h"
#include "adapters/kube/client_state.h"
#include "adapters/system/clock.h"

#define LIST_SILENCE_MAX_MS (30 * SECOND_MS)
#define WATCH_ANSWER_MAX_MS (10 * SECOND_MS)
/* Keepalive does not notice a hung server or proxy, and an idle watch has no heartbeat. So a watch
 * lasts 15 to 22 s, and one that outlasts its own timeout is dead. */
#define WATCH_TIMEOUT_S 15
#define WATCH_OVERDUE_MS (5 * SECOND_MS)
_Static_assert(WATCH_OVERDUE_MS + WATCH_TIMEOUT_S * SECOND_MS * 3 / 2 <= 30 * SECOND_MS,
               "a silent watch must be noticed within 30 s");
/* The API server sends a watch's headers at once. nginx, by default, holds them and every event
 * until its buffer is full or the watch ends. */
#define WATCH_HEADERS_MS (2 * SECOND_MS)
#define POLL_TIMEOUT_S 1
#define MOMENT_MS 500 /* Well under the shortest watch. */
#define REPLAY_PAUSE_MS 100
#define LONG_BREAK_MS (5 * SECOND_MS)
#define LONG_BREAK_FAILURES 3
/* After a restore of etcd, a watch from a version that is now in the future just stays silent. The
 * check after a long break notices that. This is for a restore that no break gave away. */
#define RELIST_INTERVAL_MS (50 * MINUTE_MS)
#define ABSENT_POLL_MS (2 * SECOND_MS)
/* A server starts a kind's cache at the first request for it. That takes milliseconds, but a watch
 * that comes meanwhile is told to retry in a second. */
#define CACHE_START_MS 50
#define CACHE_START_TRIES 3
#define BACKOFF_FIRST_MS 200
#define BACKOFF_MAX_MS (7 * SECOND_MS)
#define RETRY_AFTER_MAX_MS MINUTE_MS

static const struct metric RESTARTS = {
    .name = "node_warden_watch_restarts_total",
    .help = "Lists and watches that failed and were resumed or started over, by kind.",
    .type = METRIC_COUNTER,
    .labels = {"kind"},
};

static struct response_stream_listener listener_of(struct reflector *reflector);

/* `value`, stretched by up to half so that replicas and kinds spread out. */
static int64_t jittered(struct reflector *reflector, int64_t value)
{
    return random_backoff_ms(&reflector->multi->random, 1, value, value);
}

/* The sink may restart the reflector, so a caller does nothing more after this. */
static void deliver(struct reflector *reflector, struct input input)
{
    input.kind = reflector->kind;
    multi_handle_deliver(reflector->multi, input);
}

static void wait_until(struct reflector *reflector, int64_t until_ms, enum reflector_state then)
{
    reflector->state = REFLECTOR_WAITING;
    reflector->wait_until_ms = until_ms;
    reflector->after_wait = then;
}

static void close_streams(struct reflector *reflector)
{
    pager_free(reflector->pager);
    response_stream_free(reflector->response);
    reflector->pager = NULL;
    reflector->response = NULL;
}

static void open_stream(struct reflector *reflector, enum reflector_state state,
                        enum stream_type type, struct api_request request)
{
    close_streams(reflector);
    reflector->state = state;
    reflector->response = response_stream_new(reflector->multi, reflector->kind, type, request,
                                              listener_of(reflector));
}

static void begin_sync(struct reflector *reflector)
{
    close_streams(reflector);
    reflector->state = REFLECTOR_LISTING;
    reflector->server_version = 0;
    reflector->opening_refusals = 0;
    /* Its first request leaves only once this has returned. */
    reflector->pager =
        pager_new(reflector->multi, reflector->kind, reflector->from_cache, listener_of(reflector));
    reflector->from_cache = false;
    deliver(reflector, (struct input){.type = INPUT_SYNC_BEGIN});
}

/* Versions of one kind are ordered as numbers. */
static uint64_t version_number(const char *resource_version)
{
    return strtoull(resource_version, NULL, 10);
}

static bool is_behind(const struct reflector *reflector)
{
    return version_number(reflector->resource_version) < reflector->server_version;
}

static void watch(struct reflector *reflector, enum reflector_state state, int64_t now_ms)
{
    bool polls = reflector->multi->proxy_buffers || is_behind(reflector);
    reflector->watch.timeout_s = polls ? POLL_TIMEOUT_S : jittered(reflector, WATCH_TIMEOUT_S);
    reflector->watch.began_ms = now_ms;
    reflector->watch.answered_ms = TIME_NEVER;
    reflector->watch.was_silent = true;
    open_stream(reflector, state, STREAM_WATCH,
                request_encode_watch(reflector->kind, reflector->resource_version,
                                     reflector->watch.timeout_s));
}

static bool is_watching(const struct reflector *reflector)
{
    return reflector->state == REFLECTOR_OPENING || reflector->state == REFLECTOR_WATCHING ||
           reflector->state == REFLECTOR_CATCHING_UP;
}

static void end_catching_up(struct reflector *reflector)
{
    reflector->state = REFLECTOR_WATCHING;
    reflector->failures = 0;
    deliver(reflector, (struct input){.type = INPUT_WATCH_RESUMED});
}

/* Such as "nodes" or "widgets.example.com", which is how RBAC and a CRD name a kind. */
static const char *resource_name(enum kind kind, struct arena *arena)
{
    const struct kind_names *names = kind_names(kind);
    const char *slash = strchr(names->api_version, '/');
    return slash == NULL ? names->plural
                         : arena_format(arena, "%s.%.*s", names->plural,
                                        (int)(slash - names->api_version), names->api_version);
}

static void log_failure(struct reflector *reflector, const struct response_stream_end *end)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct log_port log = reflector->multi->client->log;
    const char *kind = kind_names(reflector->kind)->kind;
    if (end->status == HTTP_FORBIDDEN) {
        LOG(log, LOG_ERROR, "a right is missing", {"kind", kind}, {"verbs", "list,watch"},
            {"resource", resource_name(reflector->kind, &arena)}, {"cause", end->cause});
    } else if (reflector->after_wait != REFLECTOR_LISTING) {
        LOG(log, reflector->failures > 1 ? LOG_WARNING : LOG_INFO, "watch lost; resuming",
            {"kind", kind}, {"cause", end->cause});
    } else {
        LOG(log, end->status == HTTP_GONE ? LOG_INFO : LOG_WARNING, "watch lost; listing again",
            {"kind", kind}, {"cause", end->cause});
    }
}

static void note_absence(struct reflector *reflector, int64_t now_ms)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const struct kind_names *names = kind_names(reflector->kind);
    if (!reflector->absence_logged) {
        LOG(reflector->multi->client->log, names->optional ? LOG_INFO : LOG_WARNING,
            "the CRD is not installed; skipping this kind until it is", {"kind", names->kind},
            {"crd", resource_name(reflector->kind, &arena)});
    }
    reflector->absence_logged = true;
    reflector->failures = 0;
    wait_until(reflector, now_ms + jittered(reflector, ABSENT_POLL_MS), REFLECTOR_PROBING);
    deliver(reflector, (struct input){.type = INPUT_KIND_ABSENT});
}

static enum reflector_state recovery(const struct reflector *reflector,
                                     const struct response_stream_end *end, int64_t retry_ms)
{
    if (reflector_is_syncing(reflector) || end->is_final) {
        return REFLECTOR_LISTING;
    }
    bool is_long = reflector->failures >= LONG_BREAK_FAILURES ||
                   retry_ms - reflector->lost_ms >= LONG_BREAK_MS;
    return is_long ? REFLECTOR_CHECKING : REFLECTOR_CATCHING_UP;
}

static void fail(struct reflector *reflector, const struct response_stream_end *end, int64_t now_ms)
{
    /* Every cluster has the core group, so there a 404 means a wrong address. */
    if (end->status == HTTP_NOT_FOUND &&
        !string_equal(kind_names(reflector->kind)->api_version, "v1")) {
        note_absence(reflector, now_ms);
        return;
    }
    if (reflector->state == REFLECTOR_WATCHING) {
        reflector->lost_ms = end->went_silent ? reflector->watch.began_ms : now_ms;
    }
    bool had_worked = is_watching(reflector) && reflector->watch.answered_ms <= now_ms - MOMENT_MS;
    reflector->failures = had_worked ? 1 : reflector->failures + 1;
    int64_t wait_ms = random_backoff_ms(&reflector->multi->random, reflector->failures,
                                        BACKOFF_FIRST_MS, BACKOFF_MAX_MS);
    int64_t retry_ms = now_ms + max_i64(wait_ms, min_i64(end->retry_after_ms, RETRY_AFTER_MAX_MS));
    wait_until(reflector, retry_ms, recovery(reflector, end, retry_ms));
    log_failure(reflector, end);
    METRIC_RECORD(reflector->multi->client->metrics, &RESTARTS, 1,
                  kind_names(reflector->kind)->kind);
    deliver(reflector, (struct input){.type = INPUT_WATCH_LOST, .message = end->cause});
}

static void on_answered(void *context)
{
    struct reflector *reflector = context;
    reflector->watch.answered_ms = system_now().monotonic_ms;
    if (reflector->state == REFLECTOR_OPENING) {
        reflector->state = REFLECTOR_WATCHING;
        reflector->relist_ms =
            reflector->watch.answered_ms + jittered(reflector, RELIST_INTERVAL_MS);
        reflector->absence_logged = false;
        deliver(reflector, (struct input){.type = INPUT_SYNC_END});
    }
}

static void report_unreadable(const struct reflector *reflector, const struct stream_item *item)
{
    const struct kube_client *client = reflector->multi->client;
    LOG(client->log, LOG_WARNING, "skipping an object that cannot be read",
        {"kind", kind_names(reflector->kind)->kind}, {"name", item->name},
        {"cause", item->problem});
    if (client->on_unreadable != NULL) {
        client->on_unreadable(reflector->kind, item->name, item->problem);
    }
}

static void on_item(void *context, const struct stream_item *item)
{
    struct reflector *reflector = context;
    if (reflector->state == REFLECTOR_CHECKING && item->type == STREAM_PAGE) {
        reflector->server_version = version_number(item->resource_version);
    }
    if (reflector->state != REFLECTOR_LISTING && !is_watching(reflector)) {
        return;
    }
    reflector->watch.was_silent = false;
    if (item->type == STREAM_PAGE ||
        (is_watching(reflector) && item->resource_version[0] != '\0')) {
        string_replace(&reflector->resource_version, item->resource_version);
    }
    switch (item->type) {
    case STREAM_NODE:
        deliver(reflector, (struct input){.type = INPUT_UPSERT_NODE, .node = item->node});
        break;
    case STREAM_OBJECT:
        deliver(reflector, (struct input){.type = INPUT_UPSERT_OBJECT, .object = item->object});
        break;
    case STREAM_DELETED:
        deliver(reflector, (struct input){.type = INPUT_DELETE, .name = item->name});
        break;
    case STREAM_UNREADABLE:
        report_unreadable(reflector, item);
        break;
    case STREAM_PAGE:
    case STREAM_BOOKMARK:
    case STREAM_FAILURE:
        break;
    }
}

static void on_watch_expired(struct reflector *reflector, int64_t now_ms)
{
    bool was_silent = reflector->watch.was_silent;
    if (was_silent && now_ms - reflector->watch.began_ms < MOMENT_MS) {
        fail(reflector,
             &(struct response_stream_end){.cause = "the watch ended as soon as it began"}, now_ms);
        return;
    }
    reflector->failures = 0;
    if (was_silent && now_ms - reflector->watch.answered_ms >= MOMENT_MS) {
        reflector->multi->proxy_buffers = false; /* The headers came by themselves. */
    }
    if (now_ms >= reflector->relist_ms) {
        begin_sync(reflector);
        return;
    }
    if (was_silent) {
        reflector->server_version = 0; /* That version counts the writes to every kind. */
    }
    watch(reflector, reflector->state, now_ms);
    if (reflector->state == REFLECTOR_CATCHING_UP && !is_behind(reflector)) {
        end_catching_up(reflector);
    }
}

static void on_version_checked(struct reflector *reflector, int64_t now_ms)
{
    if (reflector->server_version == 0 ||
        reflector->server_version < version_number(reflector->resource_version)) {
        fail(reflector,
             &(struct response_stream_end){
                 .cause = "the server's version has gone back, as after a restore of etcd",
                 .is_final = true},
             now_ms);
    } else {
        watch(reflector, REFLECTOR_CATCHING_UP, now_ms);
    }
}

static void on_ended(void *context, const struct response_stream_end *end)
{
    struct reflector *reflector = context;
    int64_t now_ms = system_now().monotonic_ms;
    close_streams(reflector);
    if (reflector->state == REFLECTOR_WAITING) {
        return; /* The reflector was restarted meanwhile. */
    }
    if (reflector->state == REFLECTOR_PROBING && end->status == HTTP_NOT_FOUND) {
        wait_until(reflector, now_ms + jittered(reflector, ABSENT_POLL_MS), REFLECTOR_PROBING);
    } else if (reflector->state == REFLECTOR_PROBING) {
        wait_until(reflector, now_ms, REFLECTOR_LISTING);
    } else if (reflector->state == REFLECTOR_OPENING && end->status == HTTP_TOO_MANY &&
               reflector->opening_refusals++ < CACHE_START_TRIES) {
        wait_until(reflector, now_ms + CACHE_START_MS, REFLECTOR_OPENING);
    } else if (!end->clean) {
        fail(reflector, end, now_ms);
    } else if (reflector->state == REFLECTOR_LISTING) {
        watch(reflector, REFLECTOR_OPENING, now_ms);
    } else if (reflector->state == REFLECTOR_CHECKING) {
        on_version_checked(reflector, now_ms);
    } else {
        on_watch_expired(reflector, now_ms);
    }
}

static struct response_stream_listener listener_of(struct reflector *reflector)
{
    return (struct response_stream_listener){reflector, on_answered, on_item, on_ended};
}

void reflector_init(struct reflector *reflector, struct multi_handle *multi, enum kind kind)
{
    *reflector = (struct reflector){.multi = multi, .kind = kind};
}

void reflector_fini(struct reflector *reflector)
{
    close_streams(reflector);
    free(reflector->resource_version);
    reflector_init(reflector, reflector->multi, reflector->kind);
}

void reflector_restart(struct reflector *reflector, bool from_cache)
{
    reflector->from_cache = from_cache;
    reflector->failures = 0;
    wait_until(reflector, 0, REFLECTOR_LISTING);
    METRIC_RECORD(reflector->multi->client->metrics, &RESTARTS, 0,
                  kind_names(reflector->kind)->kind);
}

bool reflector_is_syncing(const struct reflector *reflector)
{
    return reflector->state == REFLECTOR_LISTING || reflector->state == REFLECTOR_OPENING;
}

/* When to exchange a long watch for a short one, or TIME_NEVER. */
static int64_t poll_from_ms(const struct reflector *reflector)
{
    if (reflector->watch.timeout_s == POLL_TIMEOUT_S) {
        return TIME_NEVER;
    }
    if (reflector->multi->proxy_buffers) {
        return reflector->watch.began_ms;
    }
    bool awaits_headers =
        reflector->watch.answered_ms == TIME_NEVER && response_stream_is_sent(reflector->response);
    return awaits_headers ? reflector->watch.began_ms + WATCH_HEADERS_MS : TIME_NEVER;
}

/* When a resumed watch counts as caught up unless it brings more, or TIME_NEVER. */
static int64_t caught_up_ms(const struct reflector *reflector)
{
    if (reflector->state != REFLECTOR_CATCHING_UP || reflector->watch.answered_ms == TIME_NEVER ||
        is_behind(reflector)) {
        return TIME_NEVER;
    }
    return min_i64(response_stream_heard_ms(reflector->response) + REPLAY_PAUSE_MS,
                   reflector->watch.answered_ms + MOMENT_MS);
}

static int64_t watch_dead_ms(const struct reflector *reflector)
{
    return reflector->watch.answered_ms == TIME_NEVER
               ? reflector->watch.began_ms + WATCH_ANSWER_MAX_MS
               : reflector->watch.answered_ms + reflector->watch.timeout_s * SECOND_MS +
                     WATCH_OVERDUE_MS;
}

int64_t reflector_deadline_ms(const struct reflector *reflector)
{
    switch (reflector->state) {
    case REFLECTOR_STOPPED:
        return TIME_NEVER;
    case REFLECTOR_WAITING:
        return reflector->wait_until_ms;
    case REFLECTOR_PROBING:
    case REFLECTOR_CHECKING:
        return response_stream_heard_ms(reflector->response) + LIST_SILENCE_MAX_MS;
    case REFLECTOR_LISTING:
        return pager_heard_ms(reflector->pager) + LIST_SILENCE_MAX_MS;
    case REFLECTOR_OPENING:
    case REFLECTOR_WATCHING:
    case REFLECTOR_CATCHING_UP:
        return min_i64(watch_dead_ms(reflector),
                       min_i64(poll_from_ms(reflector), caught_up_ms(reflector)));
    }
    panic("reflector state out of range");
}

static void wake(struct reflector *reflector, int64_t now_ms)
{
    if (reflector->after_wait == REFLECTOR_LISTING) {
        begin_sync(reflector);
        return;
    }
    if (reflector->after_wait == REFLECTOR_OPENING ||
        reflector->after_wait == REFLECTOR_CATCHING_UP) {
        watch(reflector, reflector->after_wait, now_ms);
    } else {
        open_stream(reflector, reflector->after_wait, STREAM_LIST,
                    request_encode_list(reflector->kind, 1, ""));
    }
    if (reflector->state == REFLECTOR_CHECKING) {
        response_stream_connect_afresh(reflector->response); /* Idle ones may be dead too. */
    }
}

static void begin_polling(struct reflector *reflector, int64_t now_ms)
{
    if (!reflector->multi->proxy_buffers) {
        LOG(reflector->multi->client->log, LOG_INFO,
            "watches are answered late; renewing them every second until that ends",
            {"hint", "behind nginx, set proxy_buffering off"});
    }
    reflector->multi->proxy_buffers = true;
    watch(reflector, reflector->state, now_ms);
}

void reflector_advance(struct reflector *reflector, int64_t now_ms)
{
    if (reflector->state == REFLECTOR_LISTING) {
        pager_advance(reflector->pager);
    }
    if (now_ms < reflector_deadline_ms(reflector)) {
        return;
    }
    if (reflector->state == REFLECTOR_WAITING) {
        wake(reflector, now_ms);
    } else if (!is_watching(reflector) || now_ms >= watch_dead_ms(reflector)) {
        on_ended(reflector, &(struct response_stream_end){.cause = "the server stopped answering",
                                                          .went_silent = true});
    } else if (now_ms >= poll_from_ms(reflector)) {
        begin_polling(reflector, now_ms);
    } else {
        end_catching_up(reflector);
    }
}
