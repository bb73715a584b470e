#include "adapters/codec/object/webhook_configuration.h"

#include "adapters/codec/bytes/base64.h"
#include "adapters/codec/json/tree.h"

bool webhook_configuration_patch(const struct buffer *configuration, const char *bundle_pem,
                                 struct buffer *patch, struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(configuration), configuration->length, &tree, error)) {
        return false;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *bundle = base64_encode(&arena, bundle_pem);

    const json_t *webhooks = json_object_get(tree, "webhooks");
    json_auto_t *changes = json_array();
    for (size_t i = 0; i < json_array_size(webhooks); i++) {
        const json_t *webhook = json_array_get(webhooks, i);
        const char *present = json_string_at(json_object_get(webhook, "clientConfig"), "caBundle");
        if (!string_equal(present, bundle)) {
            json_push(changes, json_pack("{ss s{ss}}", "name", json_string_at(webhook, "name"),
                                         "clientConfig", "caBundle", bundle));
        }
    }
    if (json_array_size(changes) > 0) {
        const char *version = json_string_at(json_object_get(tree, "metadata"), "resourceVersion");
        json_auto_t *body =
            json_pack("{s{ss} sO}", "metadata", "resourceVersion", version, "webhooks", changes);
        json_print(patch, body);
    }
    return true;
}
