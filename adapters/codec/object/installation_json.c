#include "adapters/codec/object/installation_json.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/lease_json.h"

bool installation_decode_leases(const struct buffer *body, struct arena *arena,
                                struct leases *leases, struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(body), body->length, &tree, error)) {
        return false;
    }
    if (string_equal(json_string_at(tree, "kind"), "Lease")) {
        return lease_from_json(tree, arena, ARENA_APPEND(arena, leases), error);
    }
    const json_t *items = json_object_get(tree, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!lease_from_json(json_array_get(items, i), arena, ARENA_APPEND(arena, leases), error)) {
            return false;
        }
    }
    return true;
}

/* NULL unless all the webhooks call the same one. */
static const json_t *common_service(const json_t *webhooks)
{
    const json_t *first = NULL;
    for (size_t i = 0; i < json_array_size(webhooks); i++) {
        const json_t *service = JSON_AT(json_array_get(webhooks, i), "clientConfig", "service");
        first = i == 0 ? service : first;
        if (!json_equal(json_object_get(service, "name"), json_object_get(first, "name")) ||
            !json_equal(json_object_get(service, "namespace"),
                        json_object_get(first, "namespace"))) {
            return NULL;
        }
    }
    return first;
}

bool installation_decode_webhooks(const struct buffer *body, struct arena *arena,
                                  struct webhook_registrations *registrations, struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(body), body->length, &tree, error)) {
        return false;
    }
    const json_t *items = json_object_get(tree, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *metadata = json_object_get(json_array_get(items, i), "metadata");
        const json_t *service =
            common_service(json_object_get(json_array_get(items, i), "webhooks"));
        if (service != NULL) {
            *ARENA_APPEND(arena, registrations) = (struct webhook_registration){
                .name = arena_string(arena, json_string_at(metadata, "name")),
                .uid = arena_string(arena, json_string_at(metadata, "uid")),
                .service_namespace = arena_string(arena, json_string_at(service, "namespace")),
                .service_name = arena_string(arena, json_string_at(service, "name")),
            };
        }
    }
    return true;
}

bool installation_decode_count(const struct buffer *body, size_t *count, struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(body), body->length, &tree, error)) {
        return false;
    }
    const json_t *items = json_object_get(tree, "items");
    *count = json_array_size(items);
    return items != NULL || error_set(error, "the answer is not a list");
}
