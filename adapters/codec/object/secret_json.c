#include "adapters/codec/object/secret_json.h"

#include "adapters/codec/bytes/base64.h"
#include "adapters/codec/json/tree.h"

bool secret_decode(const struct buffer *json, struct arena *arena, struct secret *secret,
                   struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(json), json->length, &tree, error)) {
        return false;
    }
    const char *resource_version =
        json_string_at(json_object_get(tree, "metadata"), "resourceVersion");
    *secret = (struct secret){.resource_version = arena_string(arena, resource_version)};

    json_t *data = json_object_get(tree, "data");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (data, key, value) {
        const char *text =
            json_is_string(value) ? base64_decode(arena, json_string_value(value)) : NULL;
        if (text == NULL) {
            return error_set(error, "data.%s: is not base64", key);
        }
        string_map_put(arena, &secret->data, arena_string(arena, key), text);
    }
    return true;
}

void secret_encode(const char *name, const struct secret *secret, struct buffer *json)
{
    json_t *metadata = json_object();
    json_put_string(metadata, "name", name);
    if (secret->resource_version[0] != '\0') {
        json_put_string(metadata, "resourceVersion", secret->resource_version);
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    json_t *data = json_object();
    for (size_t i = 0; i < secret->data.count; i++) {
        const struct pair *pair = &secret->data.items[i];
        json_put_string(data, pair->key, base64_encode(&arena, pair->value));
    }
    json_auto_t *tree = json_pack("{ss ss so so}", "apiVersion", "v1", "kind", "Secret", "metadata",
                                  metadata, "data", data);
    json_print(json, tree);
}
