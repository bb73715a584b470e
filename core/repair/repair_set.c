#include "core/repair/repair_set.h"

#include "core/model/annotations.h"
#include "core/repair/attempts.h"

void repairs_fini(struct repairs *repairs)
{
    while (repairs->all.count > 0) {
        repair_set_remove(repairs, repairs->all.items[repairs->all.count - 1]);
    }
    for (size_t i = 0; i < COUNT_OF(repairs->call_queues); i++) {
        vector_fini(&repairs->call_queues[i].inflight);
        heap_fini(&repairs->call_queues[i].waiting);
    }
    for (size_t i = 0; i < repairs->owners_seen.count; i++) {
        object_release(repairs->owners_seen.items[i]);
    }
    vector_fini(&repairs->owners_seen);
    heap_fini(&repairs->timers);
    heap_fini(&repairs->quiet);
    heap_fini(&repairs->ready);
    heap_fini(&repairs->starting);
    heap_fini(&repairs->patches);
    vector_fini(&repairs->all);
    map_fini(&repairs->by_node);
}

void repair_enqueue(struct repair *repair, struct heap *queue, int64_t key)
{
    if (repair->queue != NULL) {
        heap_remove(repair->queue, &repair->queue_entry);
    }
    repair->queue = queue;
    if (queue != NULL) {
        heap_put(queue, &repair->queue_entry, key, repair->node_name);
    }
}

void repair_set_mark(struct repairs *repairs, struct repair *repair)
{
    repair_enqueue(repair, &repairs->timers, INT64_MIN);
}

void repair_set_mark_all(struct repairs *repairs)
{
    for (size_t i = 0; i < repairs->all.count; i++) {
        repair_set_mark(repairs, repairs->all.items[i]);
    }
    repairs->room_stale = true;
}

static const char *name_of_repair(const void *repair)
{
    return ((const struct repair *)repair)->node_name;
}

static struct repair *add(struct repairs *repairs, const char *node_name, const char *node_uid)
{
    struct repair *repair = repair_new(&repairs->host, node_name, node_uid);
    vector_insert(&repairs->all, vector_rank(&repairs->all, node_name, name_of_repair), repair);
    repair_set_mark(repairs, repair);
    return repair;
}

void repair_set_remove(struct repairs *repairs, struct repair *repair)
{
    if (repair->node != NULL) {
        map_remove(&repairs->by_node, repair->node_name);
    }
    repair_enqueue(repair, NULL, 0);
    heap_remove(&repairs->patches, &repair->patch);
    vector_remove(&repairs->all, repair);
    repair_free(repair);
}

void repair_set_on_node(struct repairs *repairs, struct engine_context *ctx,
                        struct cached_node *node, bool claimed)
{
    struct repair *repair = map_get(&repairs->by_node, node->node->name);
    const char *record = string_map_get(node->node->annotations, ANNOTATION_REPAIR);
    if (repair == NULL && (claimed || record != NULL ||
                           string_map_find(node->node->annotations, ANNOTATION_ATTEMPTS) != NULL ||
                           string_map_find(node->node->annotations, ANNOTATION_CORDONED) != NULL ||
                           string_map_find(node->node->annotations, ANNOTATION_TAINTED) != NULL)) {
        repair = add(repairs, node->node->name, node->node->uid);
        repair->node = node;
        map_add(&repairs->by_node, repair->node_name, repair);
    }
    if (repair != NULL) {
        repairs->room_stale |= record != NULL || repair_has_begun(repair);
        repair_load(repair, ctx, record);
        repair->tainted_at_stale = true;
        repair_set_mark(repairs, repair);
    }
}

void repair_set_forget_node(struct repairs *repairs, const struct cached_node *node)
{
    struct repair *repair = map_get(&repairs->by_node, node->node->name);
    if (repair != NULL) {
        map_remove(&repairs->by_node, repair->node_name);
        repair->node = NULL;
        repair_drop_advance(repair);
        repair_wake(repair);
        repair_set_mark(repairs, repair);
        repairs->room_stale = true;
    }
}

bool repair_set_needs_gc(const struct repairs *repairs, const struct repair_owner *owner)
{
    for (const struct step_type *const *step = repairs->host.step_types;
         owner->cached != NULL && *step != NULL; step++) {
        if ((*step)->find_orphans != NULL && (*step)->after_ms(owner->steps) != STEP_ABSENT) {
            return true;
        }
    }
    return false;
}

static bool has_gc(const struct vector *all, const char *owner_uid)
{
    for (size_t i = 0; i < all->count && repair_is_orphan_gc(all->items[i]); i++) {
        if (string_equal(repair_works_for(all->items[i]), owner_uid)) {
            return true;
        }
    }
    return false;
}

void repair_set_on_owners(struct repairs *repairs)
{
    struct repair_owner owner;
    for (size_t i = 0; (owner = repairs->host.owner_at(&repairs->host, i)).cached != NULL; i++) {
        if (repair_set_needs_gc(repairs, &owner) &&
            !has_gc(&repairs->all, repair_owner_uid(&owner))) {
            string_replace(&add(repairs, "", "")->candidate_uid, repair_owner_uid(&owner));
        }
    }
    for (size_t i = 0; i < repairs->all.count; i++) {
        struct repair *repair = repairs->all.items[i];
        repair->collected = false;
        repair->tainted_at_stale = true;
        repair_wake(repair);
    }
    repair_set_mark_all(repairs);
}

void repair_set_on_reply(struct repairs *repairs, struct engine_context *ctx,
                         const struct reply *reply)
{
    for (size_t queue = 0; queue < COUNT_OF(repairs->call_queues); queue++) {
        struct vector *inflight = &repairs->call_queues[queue].inflight;
        for (size_t i = 0; i < inflight->count; i++) {
            struct repair *repair = inflight->items[i];
            if (repair->request_cache.request_id == reply->id) {
                vector_remove_at(inflight, i);
                repair_on_reply(repair, ctx, reply);
                repair_set_mark(repairs, repair);
                repairs->quiet_until_ms =
                    max_i64(repairs->quiet_until_ms, repair->request_cache.quiet_until_ms);
                return;
            }
        }
    }
}

/* A record that we cannot read may account for anything. */
static bool accounts_for(const struct repair *repair, const struct repair *gc,
                         const struct orphan *orphan)
{
    return string_equal(repair->node_uid, orphan->node_uid) &&
           (repair_has_begun(repair) ||
            ((repair->state_is_unreadable || orphan->reusable) &&
             repair_owner_claim(gc->host, &gc->owner, repair->node).eligibility != REPAIR_DONE));
}

void repair_set_adopt(struct repairs *repairs, const struct repair *gc, const struct orphan *orphan)
{
    for (size_t i = 0; i < repairs->all.count; i++) {
        if (accounts_for(repairs->all.items[i], gc, orphan)) {
            return;
        }
    }
    if (orphan->node_name[0] != '\0') {
        repair_load(add(repairs, orphan->node_name, orphan->node_uid), gc->ctx,
                    repair_state_format(orphan->fields, orphan->phase, 0, orphan->node_uid,
                                        repair_owner_uid(&gc->owner), &gc->ctx->arena));
    }
}

bool repair_set_has_previous_node(const struct repairs *repairs, const char *node_name)
{
    const struct vector *all = &repairs->all;
    for (size_t i = vector_rank(all, node_name, name_of_repair);
         i < all->count && string_equal(name_of_repair(all->items[i]), node_name); i++) {
        if (((const struct repair *)all->items[i])->node == NULL) {
            return true;
        }
    }
    return false;
}

struct cached_node *repair_set_next(const struct repairs *repairs)
{
    struct heap_entry *first = heap_first(&repairs->patches);
    return first != NULL ? CONTAINER_OF(first, struct repair, patch)->node : NULL;
}

void repair_set_plan(struct repairs *repairs, int64_t now_ms, const struct cached_node *node,
                     struct patch_builder *builder)
{
    repairs->host.plan_tainted_at(&repairs->host, node, now_ms, builder);
    struct repair *repair = map_get(&repairs->by_node, node->node->name);
    if (repair == NULL || repair->patch.position == 0) {
        return;
    }
    heap_remove(&repairs->patches, &repair->patch);
    if (repair->advancing && repair->next_attempts != NULL) {
        patch_builder_annotate(builder, ANNOTATION_ATTEMPTS, repair->next_attempts);
    } else if (attempts_are_expired(&repairs->host, node->node, now_ms)) {
        patch_builder_annotate(builder, ANNOTATION_ATTEMPTS, NULL);
    }
    if (repair->advancing) {
        patch_builder_annotate(builder, ANNOTATION_REPAIR, repair->next_state);
    }
    repair_patch_node(repair, builder);
}

bool repair_set_is_open(const struct repairs *repairs, const char *owner_uid)
{
    for (size_t i = 0; i < repairs->all.count; i++) {
        const struct repair *repair = repairs->all.items[i];
        bool open = repair_is_orphan_gc(repair) ? !repair->collected : repair_has_begun(repair);
        if (open && string_equal(repair_works_for(repair), owner_uid)) {
            return true;
        }
    }
    return false;
}

void repair_set_describe(const struct repairs *repairs, struct status_draft *draft)
{
    struct status *status = &draft->status;
    size_t limit = draft->list_limit;
    const struct vector *all = &repairs->all;
    /* Repairs under way come first, so that a cut list loses only nodes that wait. */
    for (int waiting = 0; waiting <= 1; waiting++) {
        for (size_t i = 0; i < all->count; i++) {
            const struct repair *repair = all->items[i];
            if (repair_is_orphan_gc(repair) || (repair->state.phase == NULL) != waiting ||
                !string_equal(repair_works_for(repair), draft->cached->object->uid)) {
                continue;
            }
            if (status->repairs.count == limit ||
                (limit != SIZE_MAX && status->repairs.count == STATUS_REPAIRS_MAX)) {
                status->lists_truncated = true;
                return;
            }
            int64_t since_ms = repair_since_ms(repair);
            *ARENA_APPEND(draft->arena, &status->repairs) = (struct status_repair){
                repair->node_name, phase_name(repair->state.phase), since_ms - since_ms % SECOND_MS,
                arena_string_cut(draft->arena, repair->message, STATUS_REPAIR_MESSAGE_MAX),
                .blocked = repair_is_blocked(repair)};
        }
    }
}
