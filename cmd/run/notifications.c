#include "cmd/run/notifications.h"

#include <pthread.h>

#include "adapters/kube/receiver.h"
#include "adapters/system/clock.h"
#include "adapters/system/ticker.h"
#include "core/base/memory.h"

#define POST_TIMEOUT_MS (10 * SECOND_MS)
#define LAST_POST_TIMEOUT_MS (2 * SECOND_MS)

static const struct metric POSTS = {"node_warden_notifications_total",
                                    "Posts to the receiver of notifications, by result.",
                                    METRIC_COUNTER, .labels = {"result"}};

static const char *const RESULTS[] = {
    [POST_DELIVERED] = "delivered", [POST_FAILED] = "failed", [POST_REFUSED] = "refused"};

struct notifications {
    struct notifications_options options;
    struct receiver receiver;
    struct ticker *ticker;
    pthread_mutex_t lock; /* Of the notifier. It is never held during a post. */
    struct notifier notifier;
};

static void on_stepped(void *context, const struct input *input, struct instant now,
                       struct effects effects)
{
    (void)input;
    struct notifications *notifications = context;
    if (effects.count > 0) {
        pthread_mutex_lock(&notifications->lock);
        notifier_observe(&notifications->notifier, now, effects);
        pthread_mutex_unlock(&notifications->lock);
    }
}

static void post(struct notifications *notifications)
{
    const struct notifications_options *options = &notifications->options;
    struct notifier *notifier = &notifications->notifier;
    struct digest digest;
    pthread_mutex_lock(&notifications->lock);
    notifier_take(notifier, system_now().monotonic_ms, &digest);
    pthread_mutex_unlock(&notifications->lock);

    CLEANUP(buffer_fini) struct buffer body = {0};
    notification_encode(&body, &digest, options->format);
    struct error error;
    struct post_result result = receiver_post(&notifications->receiver, body.bytes, &error);

    pthread_mutex_lock(&notifications->lock);
    bool was_failing = notifier->failures > 0;
    notifier_on_result(notifier, system_now().monotonic_ms, &digest, result);
    pthread_mutex_unlock(&notifications->lock);

    METRIC_RECORD(options->metrics, &POSTS, 1, RESULTS[result.outcome]);
    if (result.outcome == POST_REFUSED) {
        LOG(options->log, LOG_WARNING, "notification refused", {"cause", error.message});
    } else if (result.outcome == POST_FAILED && !was_failing) {
        LOG(options->log, LOG_WARNING, "cannot send a notification", {"cause", error.message});
    } else if (result.outcome == POST_DELIVERED && was_failing) {
        LOG(options->log, LOG_INFO, "notifications are delivered again", {0});
    }
}

static int64_t post_if_due(void *context)
{
    struct notifications *notifications = context;
    pthread_mutex_lock(&notifications->lock);
    int64_t wait_ms = notifier_due_ms(&notifications->notifier) - system_now().monotonic_ms;
    pthread_mutex_unlock(&notifications->lock);
    if (wait_ms > 0) {
        return min_i64(wait_ms, NOTIFY_QUIET_MS); /* A new item is due no sooner. */
    }
    post(notifications);
    return 0;
}

struct notifications *notifications_new(struct notifications_options options, struct loop *loop,
                                        struct error *error)
{
    struct notifications *notifications = memory_new(sizeof *notifications);
    notifications->options = options;
    notifications->receiver.url_path = options.url_path;
    notifications->receiver.timeout_ms = POST_TIMEOUT_MS;
    notifications->notifier.engine = loop_engine(loop);
    pthread_mutex_init(&notifications->lock, NULL);
    if (receiver_check(&notifications->receiver, error)) {
        notifications->ticker = ticker_new(post_if_due, notifications, error);
    }
    if (notifications->ticker == NULL) {
        notifications_free(notifications);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(RESULTS); i++) {
        METRIC_RECORD(options.metrics, &POSTS, 0, RESULTS[i]);
    }
    loop_observe(loop, (struct loop_observer){notifications, on_stepped});
    return notifications;
}

void notifications_free(struct notifications *notifications)
{
    if (notifications == NULL) {
        return;
    }
    atomic_store(&notifications->receiver.cancelled, true);
    ticker_free(notifications->ticker);
    if (notifications->notifier.unsent.total > 0 && notifications->notifier.failures == 0) {
        atomic_store(&notifications->receiver.cancelled, false);
        notifications->receiver.timeout_ms = LAST_POST_TIMEOUT_MS;
        post(notifications);
    }
    notifier_fini(&notifications->notifier);
    pthread_mutex_destroy(&notifications->lock);
    free(notifications);
}
