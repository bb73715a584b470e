/* Decides what people are told, and when. News is gathered until things go quiet, so that a storm
 * becomes one digest, and posts are spaced out. All times are monotonic. */
#pragma once

#include "core/base/map.h"
#include "core/engine.h"
#include "core/notify/digest.h"

#define NOTIFY_QUIET_MS (3 * SECOND_MS)
#define NOTIFY_GATHER_MAX_MS (20 * SECOND_MS)
#define NOTIFY_INTERVAL_MS MINUTE_MS
#define NOTIFY_BLOCKED_AGAIN_MS HOUR_MS

enum {
    NOTIFY_BURST = 5 /* So many posts may follow each other, and then one in each interval. */
};

/* Zeroed, it is ready. */
struct notifier {
    const struct engine *engine; /* If set, news of a start tells its cause too. */
    struct digest unsent;
    int64_t first_news_ms;
    int64_t last_news_ms;
    int64_t burst_ready_ms; /* When a whole burst is allowed again. */
    int64_t retry_ms;
    unsigned failures;
    struct map repairs; /* Those that people have been told of, until they end. */
};

struct post_result {
    enum {
        POST_DELIVERED,
        POST_FAILED,  /* Worth another try. */
        POST_REFUSED, /* The receiver will not have it. */
    } outcome;
    int64_t retry_after_ms; /* 0 unless the receiver said. */
};

void notifier_fini(struct notifier *notifier);

/* For each step of the engine. */
void notifier_observe(struct notifier *notifier, struct instant now, struct effects effects);

/* When the next post is due, or TIME_NEVER. */
int64_t notifier_due_ms(const struct notifier *notifier);

/* Hands over all that is unsent. Its result must be reported before the next is taken. */
void notifier_take(struct notifier *notifier, int64_t now_ms, struct digest *digest);

/* A digest that has failed goes out with the next post. */
void notifier_on_result(struct notifier *notifier, int64_t now_ms, const struct digest *digest,
                        struct post_result result);
