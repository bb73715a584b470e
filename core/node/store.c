#include "core/node/store.h"

#include "core/base/memory.h"
#include "core/model/annotations.h"

enum {
    ADMITTED_KEYS_MAX = 4096
};

struct kept_key {
    bool of_every_node;
};

static const char *record_name(const void *record)
{
    return ((const struct node_record *)record)->node->name;
}

void node_store_fini(struct node_store *store)
{
    while (store->records.count > 0) {
        node_store_remove(store, node_store_at(store, store->records.count - 1));
    }
    vector_fini(&store->records);
    map_fini(&store->by_name);
    map_fini(&store->kept_keys);
    arena_fini(&store->kept_arena);
    node_pool_fini(&store->pool);
    free(store->free_slots.items);
}

struct node_record *node_store_find(const struct node_store *store, const char *name)
{
    return map_get(&store->by_name, name);
}

struct node_record *node_store_add(struct node_store *store, const struct node *node)
{
    struct node_record *record = memory_new(sizeof *record);
    record->node = packed_node_new(&store->pool, node);
    record->version = text_copy(node->version);
    record->slot = store->free_slots.count > 0 ? store->free_slots.items[--store->free_slots.count]
                                               : (uint32_t)store->records.count;
    map_add(&store->by_name, record->node->name, record);
    vector_insert(&store->records, vector_rank(&store->records, node->name, record_name), record);
    return record;
}

void node_store_remove(struct node_store *store, struct node_record *record)
{
    assert(record->write == NULL);
    vector_remove_at(&store->records,
                     vector_rank(&store->records, record->node->name, record_name));
    map_remove(&store->by_name, record->node->name);
    store->free_slots.items = memory_reach(store->free_slots.items, &store->free_slots.capacity,
                                           store->free_slots.count, sizeof(uint32_t));
    store->free_slots.items[store->free_slots.count++] = record->slot;
    packed_node_release(&store->pool, record->node);
    free(record->version);
    free(record);
}

const struct node *node_store_replace(struct node_store *store, struct node_record *record,
                                      const struct node *node)
{
    const struct node *before = record->node;
    record->node = packed_node_new(&store->pool, node);
    assert(record->node->name == before->name);
    return before;
}

static bool is_always_kept(const char *key)
{
    return text_starts_with(key, ANNOTATION_PREFIX) || text_equal(key, ANNOTATION_KARPENTER_VETO) ||
           text_equal(key, ANNOTATION_MACHINE) || text_equal(key, ANNOTATION_MACHINE_NAMESPACE);
}

bool node_store_keeps_annotation(const struct node_store *store, const char *key)
{
    return is_always_kept(key) || map_get(&store->kept_keys, key) != NULL;
}

static struct kept_key *keep(struct node_store *store, const char *key)
{
    struct kept_key *kept = map_get(&store->kept_keys, key);
    if (kept == NULL) {
        kept = ARENA_NEW(&store->kept_arena, struct kept_key, 1);
        kept->of_every_node = is_always_kept(key);
        map_add(&store->kept_keys, arena_text(&store->kept_arena, key), kept);
    }
    return kept;
}

bool node_store_need_annotation(struct node_store *store, const char *key)
{
    struct kept_key *kept = keep(store, key);
    bool lacking = !kept->of_every_node && sieve_may_hold(&store->dropped_keys, key);
    kept->of_every_node = true;
    return lacking;
}

void node_store_admit_annotation(struct node_store *store, const char *key)
{
    if (store->kept_keys.count < ADMITTED_KEYS_MAX) {
        (void)keep(store, key);
    }
}

struct node node_store_project(struct node_store *store, const struct node *node,
                               struct arena *arena)
{
    struct node projection = *node;
    projection.annotations = (struct pairs){0};
    for (size_t i = 0; i < node->annotations.count; i++) {
        if (node_store_keeps_annotation(store, node->annotations.items[i].key)) {
            *ARENA_APPEND(arena, &projection.annotations) = node->annotations.items[i];
        } else {
            (void)sieve_add(&store->dropped_keys, node->annotations.items[i].key);
        }
    }
    return projection;
}
