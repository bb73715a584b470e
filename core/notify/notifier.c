#include "core/notify/notifier.h"

#include <string.h>

#include "core/base/random.h"
#include "core/view_disruptions.h"

#define RETRY_MAX_MS (5 * MINUTE_MS)
#define RETRY_AFTER_MAX_MS HOUR_MS

void notifier_fini(struct notifier *notifier)
{
    map_free_entries(&notifier->repairs);
}

static const char *key_of(struct arena *arena, struct reference node, struct reference owner)
{
    return arena_format(arena, "%s/%s", node.uid, string_or_empty(owner.name));
}

/* Returns the time until which the repair is not reported as blocked again. */
static int64_t *remember(struct notifier *notifier, const char *key)
{
    /* The repair of a node that is deleted may never be forgotten otherwise. */
    if (notifier->repairs.count >= LIMIT_NODES && map_get(&notifier->repairs, key) == NULL) {
        map_free_entries(&notifier->repairs);
    }
    return map_entry(&notifier->repairs, key, sizeof(int64_t));
}

static void copy_text(char *to, size_t bytes, const char *text)
{
    if (text != NULL) {
        memcpy(to, text, string_fit(text, bytes - 1));
    }
}

struct news {
    enum notice_type type;
    struct reference about;
    const char *node;
    enum reason reason;
    const char *message;
};

static void add(struct notifier *notifier, struct instant now, struct news news)
{
    struct notice notice = {news.type, now.wall_ms,
                            news.about.name != NULL ? kind_names(news.about.kind)->kind : "",
                            .reason = reason_name(news.reason)};
    copy_text(notice.name, sizeof notice.name, news.about.name);
    copy_text(notice.node, sizeof notice.node, news.node);
    copy_text(notice.message, sizeof notice.message, news.message);
    if (notifier->unsent.total == 0) {
        notifier->first_news_ms = now.monotonic_ms;
    }
    notifier->last_news_ms = now.monotonic_ms;
    digest_add(&notifier->unsent, &notice);
}

static const char *with_cause(const struct notifier *notifier, const struct repair_progress *repair,
                              struct arena *arena)
{
    struct disruption disruption = {.node = repair->node, .owner = repair->owner};
    const char *cause = notifier->engine != NULL
                            ? view_disruption_origin(notifier->engine, &disruption, arena).cause
                            : "";
    return cause[0] != '\0' ? arena_format(arena, "%s, because %s", repair->note, cause)
                            : repair->note;
}

static void on_repair(struct notifier *notifier, struct instant now,
                      const struct repair_progress *repair)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *key = key_of(&arena, repair->node, repair->owner);
    struct news news = {NOTICE_STARTED, repair->owner, repair->node.name,
                        reason_find(repair->reason->name), repair->note};
    if (repair->result == RESULT_STARTED) {
        *remember(notifier, key) = 0;
        news.message = with_cause(notifier, repair, &arena);
    } else if (repair->result == RESULT_BLOCKED) {
        int64_t *quiet_until_ms = remember(notifier, key);
        if (now.monotonic_ms < *quiet_until_ms) {
            return;
        }
        *quiet_until_ms = now.monotonic_ms + NOTIFY_BLOCKED_AGAIN_MS;
        news.type = NOTICE_BLOCKED;
    } else if (news.reason == REASON_REPAIR_SUCCEEDED) {
        map_free_entry(&notifier->repairs, key);
        news.type = NOTICE_SUCCEEDED;
    } else if (news.reason == REASON_REPAIR_FAILED || repair->result == RESULT_ABANDONED) {
        news.type = NOTICE_FAILED;
    } else {
        return;
    }
    add(notifier, now, news);
}

/* A repair that only drains has no verdict, and people still want to know that it is over. */
static void on_untainted(struct notifier *notifier, struct instant now, const struct change *change)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *key = key_of(&arena, change->node, change->by);
    if (map_get(&notifier->repairs, key) != NULL) {
        map_free_entry(&notifier->repairs, key);
        add(notifier, now,
            (struct news){NOTICE_ENDED, change->by, change->node.name, REASON_TAINT_REMOVED,
                          change->why});
    }
}

static void on_event(struct notifier *notifier, struct instant now, const struct event *event)
{
    enum reason reason = event->warning ? reason_find(event->reason) : REASON_COUNT;
    if (reason == REASON_GUARD_TRIPPED || reason == REASON_REPAIRS_STALLED) {
        add(notifier, now,
            (struct news){reason == REASON_GUARD_TRIPPED ? NOTICE_GUARD_TRIPPED : NOTICE_STALLED,
                          event->regarding, NULL, reason, event->note});
    }
}

void notifier_observe(struct notifier *notifier, struct instant now, struct effects effects)
{
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_REPAIR && effect->repair.reason != NULL) {
            on_repair(notifier, now, &effect->repair);
        } else if (effect->type == EFFECT_CHANGED &&
                   kind_names(effect->change.by.kind)->runs_as_policy &&
                   effect->change.type == CHANGE_TAINT && effect->change.action == CHANGE_REMOVE) {
            on_untainted(notifier, now, &effect->change);
        } else if (effect->type == EFFECT_EVENT) {
            on_event(notifier, now, &effect->event);
        }
    }
}

int64_t notifier_due_ms(const struct notifier *notifier)
{
    if (notifier->unsent.total == 0) {
        return TIME_NEVER;
    }
    int64_t gathered_ms = min_i64(notifier->last_news_ms + NOTIFY_QUIET_MS,
                                  notifier->first_news_ms + NOTIFY_GATHER_MAX_MS);
    int64_t allowed_ms = notifier->burst_ready_ms - (NOTIFY_BURST - 1) * NOTIFY_INTERVAL_MS;
    return max_i64(gathered_ms, max_i64(allowed_ms, notifier->retry_ms));
}

void notifier_take(struct notifier *notifier, int64_t now_ms, struct digest *digest)
{
    *digest = notifier->unsent;
    memset(&notifier->unsent, 0, sizeof notifier->unsent);
    notifier->burst_ready_ms = max_i64(notifier->burst_ready_ms, now_ms) + NOTIFY_INTERVAL_MS;
}

void notifier_on_result(struct notifier *notifier, int64_t now_ms, const struct digest *digest,
                        struct post_result result)
{
    if (result.outcome != POST_FAILED) {
        notifier->failures = 0;
        return;
    }
    struct digest later = notifier->unsent;
    notifier->unsent = *digest;
    digest_add_all(&notifier->unsent, &later);
    notifier->first_news_ms = notifier->last_news_ms = 0; /* The digest is not gathered again. */
    notifier->burst_ready_ms -= NOTIFY_INTERVAL_MS;       /* A failed post does not count. */

    struct random random = {(uint64_t)now_ms};
    int64_t backoff_ms = random_backoff_ms(&random, ++notifier->failures, SECOND_MS, RETRY_MAX_MS);
    notifier->retry_ms =
        now_ms + max_i64(backoff_ms, min_i64(result.retry_after_ms, RETRY_AFTER_MAX_MS));
}
