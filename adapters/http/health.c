#include "adapters/http/health.h"

void health_note_turn(struct health *health)
{
    atomic_store(&health->turned_ms, health->clock.now(health->clock.self).monotonic_ms);
}

static const char *why_not_live(struct health *health)
{
    int64_t turned_ms = atomic_load(&health->turned_ms);
    bool hangs = health->clock.now(health->clock.self).monotonic_ms - turned_ms > health->stall_ms;
    return hangs ? "the main loop has stopped turning" : NULL;
}

static const char *why_not_ready(struct health *health)
{
    if (atomic_load(&health->stopping)) {
        return "shutting down";
    }
    if (!atomic_load(&health->has_synced)) {
        return "the caches have not synced yet";
    }
    int64_t expiry_ms =
        health->identity != NULL ? tls_identity_expiry_ms(health->identity) : TIME_NEVER;
    if (expiry_ms == TIME_UNSET) {
        return "the webhook has no certificate yet";
    }
    if (expiry_ms <= health->clock.now(health->clock.self).wall_ms) {
        return "the webhook's certificate has expired";
    }
    return why_not_live(health);
}

static void answer(const char *why_not, struct http_response *response)
{
    http_respond(response, why_not == NULL ? HTTP_OK : HTTP_UNAVAILABLE,
                 why_not == NULL ? "ok" : why_not);
}

static void handle_liveness(void *context, const struct http_request *request,
                            struct http_response *response)
{
    (void)request;
    answer(why_not_live(context), response);
}

static void handle_readiness(void *context, const struct http_request *request,
                             struct http_response *response)
{
    (void)request;
    answer(why_not_ready(context), response);
}

void health_route(struct health *health, struct arena *arena, struct http_routes *routes)
{
    *ARENA_APPEND(arena, routes) = (struct http_route){"GET", "/healthz", health, handle_liveness};
    *ARENA_APPEND(arena, routes) = (struct http_route){"GET", "/readyz", health, handle_readiness};
}
