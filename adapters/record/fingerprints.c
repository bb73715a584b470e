#include "adapters/record/fingerprints.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"

struct fingerprint {
    uint64_t hash;
    char name[];
};

static void mix(uint64_t *hash, uint64_t value)
{
    *hash = random_next(&(struct random){*hash ^ value});
}

static void mix_pairs(uint64_t *hash, struct pairs pairs)
{
    mix(hash, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        mix(hash, text_hash(pairs.items[i].key));
        mix(hash, text_hash(pairs.items[i].value));
    }
}

/* Of all that node_equal() compares, but for the name. */
static uint64_t hash_of(const struct node *node)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    uint64_t hash = 0;
    mix(&hash, text_hash(node->uid));
    mix(&hash, text_hash(node->provider_id));
    mix_pairs(&hash, labels_to_pairs(&arena, node->labels));
    mix_pairs(&hash, node->annotations);
    mix(&hash, node->taints.count);
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        mix(&hash, text_hash(taint->key));
        mix(&hash, text_hash(taint->value));
        mix(&hash, text_hash(taint->effect));
        mix(&hash, (uint64_t)taint->added_ms);
    }
    for (size_t i = 0; i < node->conditions.count; i++) {
        const struct node_condition *condition = &node->conditions.items[i];
        mix(&hash, text_hash(condition->type));
        mix(&hash, condition->status);
        mix(&hash, (uint64_t)condition->transition_ms);
    }
    return hash;
}

void fingerprints_fini(struct fingerprints *fingerprints)
{
    size_t cursor = 0;
    for (void *entry; (entry = map_next(&fingerprints->by_name, &cursor)) != NULL;) {
        free(entry);
    }
    map_fini(&fingerprints->by_name);
}

bool fingerprints_update(struct fingerprints *fingerprints, const struct node *node)
{
    uint64_t hash = hash_of(node);
    struct fingerprint *entry = map_get(&fingerprints->by_name, node->name);
    bool changed = entry == NULL || entry->hash != hash;
    if (entry == NULL) {
        size_t name_bytes = strlen(node->name) + 1;
        entry = memory_new(sizeof *entry + name_bytes);
        map_add(&fingerprints->by_name, memcpy(entry->name, node->name, name_bytes), entry);
    }
    entry->hash = hash;
    return changed;
}

void fingerprints_forget(struct fingerprints *fingerprints, const char *name)
{
    struct fingerprint *entry = map_get(&fingerprints->by_name, name);
    if (entry != NULL) {
        map_remove(&fingerprints->by_name, name);
        free(entry);
    }
}
