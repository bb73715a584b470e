#include "core/repair/live_read.h"

/* For how long a direct read that has come back vouches for further acts. */
#define LIVE_READ_LIFE_MS SECOND_MS

/* A list, since the operator needs no right to get nodes otherwise. */
static struct dynamic_request read_of(struct repair *repair, const struct cached_node *node)
{
    return (struct dynamic_request){
        .verb = VERB_LIST,
        .resource = {.api_version = "v1", .kind = "Node", .plural = "nodes"},
        .field_selector = arena_format(&repair->ctx->arena, "metadata.name=%s", node->node->name),
    };
}

/* A watch that is silently stuck would never catch up, so in the end it is started afresh. */
static void await_watch(struct repair *repair)
{
    int64_t now_ms = repair->ctx->now.monotonic_ms;
    repair->behind_since_ms = min_i64(repair->behind_since_ms, now_ms);
    int64_t behind_ms = now_ms - repair->behind_since_ms;
    if (behind_ms >= WATCH_TIMEOUT_MS) {
        repair->ctx->needs_relist[KIND_NODE] = true;
        repair->behind_since_ms = TIME_NEVER;
    }
    repair_requeue_after(repair, min_i64(max_i64(behind_ms, RETRY_AT_ONCE_MS), POLL_SOON_MS), "%s",
                         behind_ms < SECOND_MS ? repair->message
                                               : "waiting for the watch of nodes to catch up");
}

static bool agrees(struct repair *repair, const struct response *found,
                   const struct cached_node *node)
{
    if (found->items.count != 1 ||
        !string_equal(found->items.items[0].resource_version, node->resource_version)) {
        await_watch(repair);
        return false;
    }
    return true;
}

bool live_read_node(struct repair *repair, const struct partial_object **node)
{
    struct dynamic_request read = read_of(repair, repair->node);
    const struct response *found = repair_read(repair, &read);
    *node = found != NULL && found->items.count > 0 ? &found->items.items[0] : NULL;
    return found != NULL;
}

bool live_read_matches_cache(struct repair *repair, const struct cached_node *node)
{
    struct dynamic_request read = read_of(repair, node);
    const struct response *found = repair_read(repair, &read);
    return found != NULL && agrees(repair, found, node);
}

bool live_read_is_eligible(struct repair *repair)
{
    if (!repair_is_eligible(repair)) {
        return false;
    }
    struct dynamic_request read = read_of(repair, repair->node);
    const struct response *found = repair_read(repair, &read);
    if (found == NULL) {
        return false;
    }
    /* A process that was frozen finds an answer that has just come, but is old. */
    int64_t now_ms = repair->ctx->now.monotonic_ms;
    if (now_ms - found->answered_ms > LIVE_READ_LIFE_MS ||
        now_ms - found->asked_ms > LIVE_READ_AGE_MAX_MS) {
        request_cache_forget(&repair->request_cache, repair->ctx, &read);
        return repair_read(repair, &read) != NULL;
    }
    if (!agrees(repair, found, repair->node)) {
        return false;
    }
    repair->behind_since_ms = TIME_NEVER;
    return true;
}
