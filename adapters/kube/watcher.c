#include "adapters/kube/watcher.h"

#include <string.h>

#include "adapters/codec/api/http_status.h"
#include "adapters/kube/client_state.h"
#include "adapters/system/clock.h"

#define LIST_SILENCE_MAX_MS (30 * SECOND_MS)
#define WATCH_ANSWER_MAX_MS (10 * SECOND_MS)
/* Keepalive does not notice a hung server or proxy, and an idle watch has no heartbeat. So watches
 * are short, and one that outlasts its own timeout is dead. */
#define WATCH_TIMEOUT_S 60
#define WATCH_OVERDUE_MS (10 * SECOND_MS)
/* After a restore of etcd, a watch from a version that is now in the future just stays silent. */
#define RELIST_INTERVAL_MS (50 * MINUTE_MS)
#define ABSENT_POLL_MS (2 * SECOND_MS)
#define BACKOFF_FIRST_MS 200
#define BACKOFF_MAX_MS (7 * SECOND_MS)
#define RETRY_AFTER_MAX_MS MINUTE_MS
#define HEALTHY_AFTER_MS (10 * SECOND_MS)

static const struct metric RESTARTS = {
    .name = "node_warden_watch_restarts_total",
    .help = "Lists and watches that failed and were started over, by kind.",
    .type = METRIC_COUNTER,
    .labels = {"kind"},
};

static struct feed_listener listener_of(struct watcher *watcher);

/* `value`, stretched by up to half so that replicas and kinds spread out. */
static int64_t jittered(struct watcher *watcher, int64_t value)
{
    return random_backoff_ms(&watcher->multiplexer->random, 1, value, value);
}

/* The sink may restart the watcher, so a caller does nothing more after this. */
static void deliver(struct watcher *watcher, struct input input)
{
    input.kind = watcher->kind;
    multiplexer_deliver(watcher->multiplexer, input);
}

static void rest_until(struct watcher *watcher, int64_t resume_ms)
{
    watcher->state = WATCHER_RESTING;
    watcher->resume_ms = resume_ms;
    watcher->synced_ms = TIME_NEVER;
}

static void hang_up(struct watcher *watcher)
{
    listing_free(watcher->listing);
    feed_free(watcher->feed);
    watcher->listing = NULL;
    watcher->feed = NULL;
}

static void open_feed(struct watcher *watcher, enum watcher_state state, enum stream_type type,
                      struct api_request request)
{
    hang_up(watcher);
    watcher->state = state;
    watcher->feed =
        feed_new(watcher->multiplexer, watcher->kind, type, request, listener_of(watcher));
}

static void begin_sync(struct watcher *watcher)
{
    watcher->absent = false;
    watcher->synced_ms = TIME_NEVER;
    hang_up(watcher);
    watcher->state = WATCHER_LISTING;
    /* Its first request leaves only once this has returned. */
    watcher->listing = listing_new(watcher->multiplexer, watcher->kind, listener_of(watcher));
    deliver(watcher, (struct input){.type = INPUT_SYNC_BEGIN});
}

static void watch(struct watcher *watcher, enum watcher_state state, int64_t now_ms)
{
    int64_t timeout_s = jittered(watcher, WATCH_TIMEOUT_S);
    watcher->watch_began_ms = now_ms;
    watcher->watch_ends_ms = now_ms + timeout_s * SECOND_MS;
    watcher->watch_was_silent = true;
    open_feed(watcher, state, STREAM_WATCH,
              request_encode_watch(watcher->kind, watcher->version, timeout_s));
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

static void log_failure(struct watcher *watcher, const struct feed_end *end)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct log_port log = watcher->multiplexer->client->log;
    const char *kind = kind_names(watcher->kind)->kind;
    if (end->status == HTTP_FORBIDDEN) {
        LOG(log, LOG_ERROR, "a right is missing", {"kind", kind}, {"verbs", "list,watch"},
            {"resource", resource_name(watcher->kind, &arena)}, {"cause", end->cause});
    } else {
        LOG(log, end->status == HTTP_GONE ? LOG_INFO : LOG_WARNING, "watch lost; listing again",
            {"kind", kind}, {"cause", end->cause});
    }
}

static void note_absence(struct watcher *watcher, int64_t now_ms)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const struct kind_names *names = kind_names(watcher->kind);
    if (!watcher->absence_logged) {
        LOG(watcher->multiplexer->client->log, names->optional ? LOG_INFO : LOG_WARNING,
            "the CRD is not installed; skipping this kind until it is", {"kind", names->kind},
            {"crd", resource_name(watcher->kind, &arena)});
    }
    watcher->absent = watcher->absence_logged = true;
    watcher->failures = 0;
    rest_until(watcher, now_ms + jittered(watcher, ABSENT_POLL_MS));
    deliver(watcher, (struct input){.type = INPUT_KIND_ABSENT});
}

static void fail(struct watcher *watcher, const struct feed_end *end, int64_t now_ms)
{
    /* Every cluster has the core group, so there a 404 means a wrong address. */
    if (end->status == HTTP_NOT_FOUND &&
        !text_equal(kind_names(watcher->kind)->api_version, "v1")) {
        note_absence(watcher, now_ms);
        return;
    }
    log_failure(watcher, end);
    bool was_healthy = watcher->synced_ms <= now_ms - HEALTHY_AFTER_MS;
    watcher->failures = was_healthy ? 1 : watcher->failures + 1;
    int64_t wait_ms = random_backoff_ms(&watcher->multiplexer->random, watcher->failures,
                                        BACKOFF_FIRST_MS, BACKOFF_MAX_MS);
    rest_until(watcher,
               now_ms + time_later(wait_ms, time_earlier(end->retry_after_ms, RETRY_AFTER_MAX_MS)));
    METRIC_RECORD(watcher->multiplexer->client->metrics, &RESTARTS, 1,
                  kind_names(watcher->kind)->kind);
    deliver(watcher, (struct input){.type = INPUT_WATCH_LOST, .message = end->cause});
}

static void on_answered(void *context)
{
    struct watcher *watcher = context;
    if (watcher->state == WATCHER_OPENING) {
        watcher->state = WATCHER_WATCHING;
        watcher->synced_ms = system_now().monotonic_ms;
        watcher->relist_ms = watcher->synced_ms + jittered(watcher, RELIST_INTERVAL_MS);
        watcher->absence_logged = false;
        deliver(watcher, (struct input){.type = INPUT_SYNC_END});
    }
}

static void on_item(void *context, const struct stream_item *item)
{
    struct watcher *watcher = context;
    if (watcher->state != WATCHER_LISTING && watcher->state != WATCHER_WATCHING) {
        return;
    }
    watcher->watch_was_silent = false;
    if (item->type == STREAM_PAGE ||
        (watcher->state == WATCHER_WATCHING && item->version[0] != '\0')) {
        text_replace(&watcher->version, item->version);
    }
    switch (item->type) {
    case STREAM_NODE:
        deliver(watcher, (struct input){.type = INPUT_UPSERT_NODE, .node = item->node});
        break;
    case STREAM_OBJECT:
        deliver(watcher, (struct input){.type = INPUT_UPSERT_OBJECT, .object = item->object});
        break;
    case STREAM_DELETED:
        deliver(watcher, (struct input){.type = INPUT_DELETE, .name = item->name});
        break;
    case STREAM_UNREADABLE:
        LOG(watcher->multiplexer->client->log, LOG_WARNING,
            "skipping an object that cannot be read", {"kind", kind_names(watcher->kind)->kind},
            {"name", item->name}, {"cause", item->problem});
        break;
    case STREAM_PAGE:
    case STREAM_BOOKMARK:
    case STREAM_FAILURE:
        break;
    }
}

static void on_watch_expired(struct watcher *watcher, int64_t now_ms)
{
    if (watcher->watch_was_silent && now_ms - watcher->watch_began_ms < SECOND_MS) {
        fail(watcher, &(struct feed_end){.cause = "the watch ended as soon as it began"}, now_ms);
    } else if (now_ms >= watcher->relist_ms) {
        watcher->failures = 0;
        begin_sync(watcher);
    } else {
        watch(watcher, WATCHER_WATCHING, now_ms);
    }
}

static void on_ended(void *context, const struct feed_end *end)
{
    struct watcher *watcher = context;
    int64_t now_ms = system_now().monotonic_ms;
    hang_up(watcher);
    if (watcher->state == WATCHER_RESTING) {
        return; /* It was restarted meanwhile. */
    }
    if (watcher->state == WATCHER_PROBING) {
        /* Only a 404 shows that the kind is still absent. */
        watcher->absent = end->status == HTTP_NOT_FOUND;
        rest_until(watcher, now_ms + (watcher->absent ? jittered(watcher, ABSENT_POLL_MS) : 0));
    } else if (!end->clean) {
        fail(watcher, end, now_ms);
    } else if (watcher->state == WATCHER_WATCHING) {
        on_watch_expired(watcher, now_ms);
    } else {
        watch(watcher, WATCHER_OPENING, now_ms);
    }
}

static struct feed_listener listener_of(struct watcher *watcher)
{
    return (struct feed_listener){watcher, on_answered, on_item, on_ended};
}

void watcher_init(struct watcher *watcher, struct multiplexer *multiplexer, enum kind kind)
{
    *watcher = (struct watcher){.multiplexer = multiplexer, .kind = kind, .synced_ms = TIME_NEVER};
}

void watcher_fini(struct watcher *watcher)
{
    hang_up(watcher);
    free(watcher->version);
    watcher_init(watcher, watcher->multiplexer, watcher->kind);
}

void watcher_restart(struct watcher *watcher)
{
    watcher->absent = false;
    watcher->failures = 0;
    rest_until(watcher, 0);
    METRIC_RECORD(watcher->multiplexer->client->metrics, &RESTARTS, 0,
                  kind_names(watcher->kind)->kind);
}

bool watcher_is_syncing(const struct watcher *watcher)
{
    return watcher->state == WATCHER_LISTING || watcher->state == WATCHER_OPENING;
}

int64_t watcher_deadline_ms(const struct watcher *watcher)
{
    switch (watcher->state) {
    case WATCHER_STOPPED:
        return TIME_NEVER;
    case WATCHER_RESTING:
        return watcher->resume_ms;
    case WATCHER_PROBING:
        return feed_heard_ms(watcher->feed) + LIST_SILENCE_MAX_MS;
    case WATCHER_LISTING:
        return listing_heard_ms(watcher->listing) + LIST_SILENCE_MAX_MS;
    case WATCHER_OPENING:
    case WATCHER_WATCHING:
        return feed_is_answered(watcher->feed) ? watcher->watch_ends_ms + WATCH_OVERDUE_MS
                                               : watcher->watch_began_ms + WATCH_ANSWER_MAX_MS;
    }
    panic("watcher state out of range");
}

void watcher_advance(struct watcher *watcher, int64_t now_ms)
{
    if (watcher->state == WATCHER_LISTING) {
        listing_advance(watcher->listing);
    }
    if (now_ms < watcher_deadline_ms(watcher)) {
        return;
    }
    if (watcher->state != WATCHER_RESTING) {
        on_ended(watcher, &(struct feed_end){.cause = "the server stopped answering"});
    } else if (watcher->absent) {
        open_feed(watcher, WATCHER_PROBING, STREAM_LIST, request_encode_list(watcher->kind, 1, ""));
    } else {
        begin_sync(watcher);
    }
}
