#include "adapters/record/node_hashes.h"

#include "core/base/random.h"

static void mix(uint64_t *hash, uint64_t value)
{
    *hash = random_next(&(struct random){*hash ^ value});
}

static void mix_pairs(uint64_t *hash, struct string_map pairs)
{
    mix(hash, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        mix(hash, string_hash(pairs.items[i].key));
        mix(hash, string_hash(pairs.items[i].value));
    }
}

/* Of all that node_equal() compares, but for the name. */
static uint64_t hash_of(const struct node *node)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    uint64_t hash = 0;
    mix(&hash, string_hash(node->uid));
    mix(&hash, string_hash(node->provider_id));
    mix(&hash, (uint64_t)node->created_ms);
    mix(&hash, (uint64_t)node_boot_hash(node));
    for (size_t i = 0; i < node->details.count; i++) {
        mix(&hash, string_hash(node->details.items[i].reason));
        mix(&hash, string_hash(node->details.items[i].message));
    }
    mix(&hash, node->deleting);
    mix(&hash, node->unschedulable);
    mix_pairs(&hash, labels_to_string_map(&arena, node->labels));
    mix_pairs(&hash, node->annotations);
    mix(&hash, node->taints.count);
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        mix(&hash, string_hash(taint->key));
        mix(&hash, string_hash(taint->value));
        mix(&hash, string_hash(taint->effect));
        mix(&hash, (uint64_t)taint->added_ms);
    }
    for (size_t i = 0; i < node->conditions.count; i++) {
        const struct node_condition *condition = &node->conditions.items[i];
        mix(&hash, string_hash(condition->type));
        mix(&hash, condition->status);
        mix(&hash, (uint64_t)condition->transition_ms);
    }
    return hash;
}

bool node_hashes_update(struct map *hashes, const struct node *node)
{
    uint64_t *last = map_entry(hashes, node->name, sizeof *last);
    uint64_t hash = hash_of(node) | 1U; /* Never the 0 of a new entry. */
    bool changed = *last != hash;
    *last = hash;
    return changed;
}
