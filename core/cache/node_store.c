#include "core/cache/node_store.h"

#include "core/base/memory.h"
#include "core/model/annotations.h"

enum {
    ADMITTED_KEYS_MAX = 4096
};

struct kept_key {
    bool of_every_node;
};

/* Sets of condition_status_bit(). */
struct detail_need {
    unsigned kept;
    unsigned dropped;
};

const char *cached_node_name(const void *cached)
{
    return ((const struct cached_node *)cached)->node->name;
}

void node_store_fini(struct node_store *store)
{
    while (store->entries.count > 0) {
        node_store_remove(store, node_store_at(store, store->entries.count - 1));
    }
    vector_fini(&store->entries);
    map_free_entries(&store->kept_keys);
    map_free_entries(&store->details);
    node_pool_fini(&store->pool);
    free(store->free_slots.items);
}

struct cached_node *node_store_find(const struct node_store *store, const char *name)
{
    return vector_find(&store->entries, name, cached_node_name);
}

/* Without its version, since a heartbeat must not cost a new block. */
static const struct node *pack(struct node_store *store, struct node node,
                               const struct node *before)
{
    node.resource_version = "";
    return before != NULL ? packed_node_after(&store->pool, &node, before)
                          : packed_node_new(&store->pool, &node);
}

struct cached_node *node_store_add(struct node_store *store, const struct node *node)
{
    struct cached_node *cached = memory_new(sizeof *cached);
    cached->node = pack(store, *node, NULL);
    cached->resource_version = string_copy(node->resource_version);
    cached->slot = store->free_slots.count > 0 ? store->free_slots.items[--store->free_slots.count]
                                               : (uint32_t)store->entries.count;
    (void)vector_set_member(&store->entries, cached, true, cached_node_name);
    return cached;
}

void node_store_remove(struct node_store *store, struct cached_node *cached)
{
    assert(cached->write == NULL);
    (void)vector_set_member(&store->entries, cached, false, cached_node_name);
    store->free_slots.items = memory_reach(store->free_slots.items, &store->free_slots.capacity,
                                           store->free_slots.count, sizeof(uint32_t));
    store->free_slots.items[store->free_slots.count++] = cached->slot;
    packed_node_release(&store->pool, cached->node);
    free(cached->resource_version);
    free(cached);
}

const struct node *node_store_replace(struct node_store *store, struct cached_node *cached,
                                      const struct node *node)
{
    const struct node *before = cached->node;
    cached->node = pack(store, *node, before);
    return before;
}

bool node_store_note_heartbeats(struct cached_node *cached, const struct node *node)
{
    bool matters = false;
    for (size_t i = 0; i < node->conditions.count; i++) {
        uint32_t *kept_s = &cached->node->conditions.items[i].heartbeat_s;
        uint32_t seen_s = node->conditions.items[i].heartbeat_s;
        /* A time that goes back, or appears, may be too old sooner than was planned for. */
        matters |=
            seen_s != *kept_s && (cached->awaits_heartbeat || seen_s < *kept_s || *kept_s == 0);
        *kept_s = seen_s;
    }
    return matters;
}

static bool is_always_kept(const char *key)
{
    return string_starts_with(key, ANNOTATION_PREFIX) ||
           string_equal(key, ANNOTATION_KARPENTER_VETO) ||
           string_equal(key, ANNOTATION_KURED_REBOOT) || string_equal(key, ANNOTATION_MACHINE) ||
           string_equal(key, ANNOTATION_MACHINE_NAMESPACE);
}

bool node_store_keeps_annotation(const struct node_store *store, const char *key)
{
    return is_always_kept(key) || map_get(&store->kept_keys, key) != NULL;
}

bool node_store_need_annotation(struct node_store *store, const char *key)
{
    struct kept_key *kept = map_entry(&store->kept_keys, key, sizeof *kept);
    bool lacking = !kept->of_every_node && !is_always_kept(key) &&
                   bloom_filter_may_hold(&store->dropped_keys, key);
    kept->of_every_node = true;
    return lacking;
}

void node_store_admit_annotation(struct node_store *store, const char *key)
{
    if (store->kept_keys.count < ADMITTED_KEYS_MAX) {
        (void)map_entry(&store->kept_keys, key, sizeof(struct kept_key));
    }
}

bool node_store_need_detail(struct node_store *store, const char *type, unsigned statuses)
{
    struct detail_need *need = map_get(&store->details, type);
    if (need == NULL) {
        bool untracked = store->details.count >= ADMITTED_KEYS_MAX;
        need = map_entry(&store->details, type, sizeof *need);
        need->dropped = untracked ? ~0U : 0;
    }
    bool lacking = (statuses & ~need->kept & need->dropped) != 0;
    need->kept |= statuses;
    return lacking;
}

bool node_store_need_boot_id(struct node_store *store)
{
    bool lacking = !store->keeps_boot_id && store->dropped_boot_id;
    store->keeps_boot_id = true;
    return lacking;
}

static bool keeps_detail(struct node_store *store, const struct node *node, const char *type)
{
    const struct node_condition *condition = node_condition(node, type);
    unsigned status = condition != NULL ? condition_status_bit(condition->status) : 0;
    struct detail_need *need = map_get(&store->details, type);
    if (!store->knows_needs || (need != NULL && (need->kept & status) != 0)) {
        return true;
    }
    if (need == NULL && store->details.count < ADMITTED_KEYS_MAX) {
        need = map_entry(&store->details, type, sizeof *need);
    }
    if (need != NULL) {
        need->dropped |= status;
    }
    return false;
}

struct node node_store_project(struct node_store *store, const struct node *node,
                               struct arena *arena)
{
    struct node projection = *node;
    if (store->knows_needs && !store->keeps_boot_id) {
        store->dropped_boot_id |= node->boot_id != NULL;
        projection.boot_id = NULL;
    }
    projection.details = (struct condition_details){0};
    for (size_t i = 0; i < node->details.count; i++) {
        const struct condition_detail *detail = &node->details.items[i];
        if (keeps_detail(store, node, detail->type)) {
            *ARENA_APPEND(arena, &projection.details) = (struct condition_detail){
                detail->type, arena_string_cut(arena, detail->reason, CONDITION_TEXT_BYTES_MAX),
                arena_string_cut(arena, detail->message, CONDITION_TEXT_BYTES_MAX)};
        }
    }
    projection.annotations = (struct string_map){0};
    for (size_t i = 0; i < node->annotations.count; i++) {
        if (node_store_keeps_annotation(store, node->annotations.items[i].key)) {
            *ARENA_APPEND(arena, &projection.annotations) = node->annotations.items[i];
        } else {
            (void)bloom_filter_add(&store->dropped_keys, node->annotations.items[i].key);
        }
    }
    return projection;
}
