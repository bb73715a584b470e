#include "core/model/item.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/model/annotations.h"

struct item item_copy(struct arena *arena, const struct item *item)
{
    struct item copy = *item;
    const char **texts[] = {&copy.namespace, &copy.name,      &copy.uid,         &copy.version,
                            &copy.phase,     &copy.node_name, &copy.provider_id, &copy.payload};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = arena_text(arena, *texts[i]);
    }
    copy.labels = pairs_copy(arena, item->labels);
    copy.annotations = pairs_copy(arena, item->annotations);

    copy.owners.items = ARENA_NEW(arena, struct owner, item->owners.count);
    for (size_t i = 0; i < item->owners.count; i++) {
        const struct owner *owner = &item->owners.items[i];
        copy.owners.items[i] =
            (struct owner){arena_text(arena, owner->api_version), arena_text(arena, owner->kind),
                           arena_text(arena, owner->name), arena_text(arena, owner->uid)};
    }
    copy.tolerations.items = ARENA_NEW(arena, struct toleration, item->tolerations.count);
    for (size_t i = 0; i < item->tolerations.count; i++) {
        struct toleration *toleration = &copy.tolerations.items[i];
        *toleration = item->tolerations.items[i];
        toleration->key = arena_text(arena, toleration->key);
        toleration->operator= arena_text(arena, toleration->operator);
        toleration->value = arena_text(arena, toleration->value);
        toleration->effect = arena_text(arena, toleration->effect);
    }
    return copy;
}

bool item_keeps_key(const char *key)
{
    return text_starts_with(key, ANNOTATION_PREFIX) || text_equal(key, ANNOTATION_MIRROR_POD) ||
           strstr(key, CLUSTER_API_PREFIX) != NULL;
}

bool item_is_deleting(const struct item *item)
{
    return item->deletion_ms != TIME_UNSET;
}

const struct item *items_find(struct items items, const char *name)
{
    for (size_t i = 0; i < items.count; i++) {
        if (text_equal(items.items[i].name, name)) {
            return &items.items[i];
        }
    }
    return NULL;
}
