#include "adapters/codec/object/secret_json.h"

#include <string.h>

#include "adapters/codec/bytes/base64.h"
#include "adapters/codec/json/tree.h"

bool secret_decode(const struct buffer *json, struct arena *arena, struct secret *secret,
                   struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_text(json), json->length, &tree, error)) {
        return false;
    }
    const char *version = json_text_at(json_object_get(tree, "metadata"), "resourceVersion");
    *secret = (struct secret){.version = arena_text(arena, version)};

    json_t *data = json_object_get(tree, "data");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (data, key, value) {
        CLEANUP(buffer_fini) struct buffer text = {0};
        if (!json_is_string(value) || !base64_decode(json_string_value(value), &text)) {
            return error_set(error, "data.%s: is not base64", key);
        }
        pairs_put(arena, &secret->data, arena_text(arena, key),
                  arena_text(arena, buffer_text(&text)));
    }
    return true;
}

void secret_encode(const char *name, const struct secret *secret, struct buffer *json)
{
    json_t *metadata = json_object();
    json_put_text(metadata, "name", name);
    if (secret->version[0] != '\0') {
        json_put_text(metadata, "resourceVersion", secret->version);
    }
    json_t *data = json_object();
    for (size_t i = 0; i < secret->data.count; i++) {
        const struct pair *pair = &secret->data.items[i];
        CLEANUP(buffer_fini) struct buffer text = {0};
        base64_encode(pair->value, strlen(pair->value), &text);
        json_put_text(data, pair->key, buffer_text(&text));
    }
    json_auto_t *tree = json_object();
    json_put_text(tree, "apiVersion", "v1");
    json_put_text(tree, "kind", "Secret");
    json_put(tree, "metadata", metadata);
    json_put(tree, "data", data);
    json_print(json, tree);
}
