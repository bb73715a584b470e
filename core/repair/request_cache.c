#include "core/repair/request_cache.h"

enum {
    ITEMS_MAX = 5000
};

struct pending_request {
    const char *description;
    struct dynamic_request call;
    struct response response;
    bool begun; /* It was sent, and goes on with another page. */
};

void request_cache_reset(struct request_cache *cache)
{
    map_fini(&cache->responses);
    arena_fini(&cache->arena);
    cache->open = NULL;
    cache->wants_to_send = false;
}

const struct response *request_cache_find(const struct request_cache *cache,
                                          const struct dynamic_request *call)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    return map_get(&cache->responses, dynamic_request_describe(&scratch, call));
}

const struct response *request_cache_ask(struct request_cache *cache,
                                         const struct dynamic_request *call)
{
    assert(cache->request_id == 0);
    CLEANUP(arena_fini) struct arena scratch = {0};
    const char *description = dynamic_request_describe(&scratch, call);
    const struct response *response = map_get(&cache->responses, description);
    if (response != NULL) {
        return response;
    }
    if (cache->open == NULL || !cache->open->begun ||
        !string_equal(cache->open->description, description)) {
        cache->open = ARENA_NEW(&cache->arena, struct pending_request, 1);
        cache->open->description = arena_string(&cache->arena, description);
        cache->open->call = dynamic_request_copy(&cache->arena, call);
    }
    cache->wants_to_send = true;
    return NULL;
}

const struct dynamic_request *request_cache_unsent(const struct request_cache *cache)
{
    return cache->wants_to_send ? &cache->open->call : NULL;
}

void request_cache_send(struct request_cache *cache, struct engine_context *ctx)
{
    struct pending_request *open = cache->open;
    open->response.asked_ms = open->begun ? open->response.asked_ms : ctx->now.monotonic_ms;
    open->begun = true;
    cache->request_id = context_request(
        ctx, (struct request){
                 .type = REQUEST_DYNAMIC,
                 .target = {KIND_NODE, arena_string(&ctx->arena, open->description), ""},
                 .call = dynamic_request_copy(&ctx->arena, &open->call),
             });
}

const struct dynamic_request *request_cache_in_flight(const struct request_cache *cache)
{
    return &cache->open->call;
}

void request_cache_forget(struct request_cache *cache, struct engine_context *ctx,
                          const struct dynamic_request *call)
{
    map_remove(&cache->responses, dynamic_request_describe(&ctx->arena, call));
}

void request_cache_on_reply(struct request_cache *cache, struct engine_context *ctx,
                            const struct reply *reply)
{
    struct arena *arena = &cache->arena;
    struct pending_request *open = cache->open;
    struct response *response = &open->response;
    cache->request_id = 0;
    response->outcome = reply->outcome;
    response->forbidden = reply->outcome == OUTCOME_REJECTED && reply->forbidden;
    response->message = arena_string(arena, reply->message);
    response->answered_ms = ctx->now.monotonic_ms;

    if (reply->outcome == OUTCOME_UNKNOWN && verb_writes(open->call.verb)) {
        cache->quiet_until_ms = ctx->now.monotonic_ms + WRITE_TIMEOUT_MAX_MS;
    } else if (reply->outcome == OUTCOME_UNKNOWN && open->call.verb == VERB_LIST &&
               !open->call.small_pages) {
        /* A few huge pods must not stop a drain: ask in pages, and then in small ones. */
        open->call.small_pages = !open->call.from_cache;
        open->call.from_cache = false;
        return;
    } else if (reply->outcome == OUTCOME_DEFERRED) {
        cache->quiet_until_ms = ctx->now.monotonic_ms + min_i64(reply->retry_after_ms, MINUTE_MS);
    } else if (reply->outcome == OUTCOME_DONE) {
        const struct answer *answer = &reply->answer;
        for (size_t i = 0; i < answer->items.count; i++) {
            struct partial_object item = partial_object_copy(arena, &answer->items.items[i]);
            *ARENA_APPEND(arena, &response->items) = item;
        }
        response->plural = arena_string(arena, answer->plural);
        if (response->items.count > ITEMS_MAX) {
            response->outcome = OUTCOME_REJECTED;
            response->message = arena_format(arena, "there are more than %d", ITEMS_MAX);
        } else if (answer->next_page[0] != '\0') {
            open->call.page = arena_string(arena, answer->next_page);
            return;
        }
    }
    map_add(&cache->responses, open->description, response);
    cache->open = NULL;
}
