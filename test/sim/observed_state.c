#include "test/sim/observed_state.h"

void observed_state_init(struct observed_state *observed_state)
{
    *observed_state = (struct observed_state){.cluster = memory_cluster_new()};
}

void observed_state_fini(struct observed_state *observed_state)
{
    for (size_t i = 0; i < observed_state->specs.count; i++) {
        object_release(observed_state->specs.items[i].object);
    }
    map_fini(&observed_state->versions);
    arena_fini(&observed_state->arena);
    memory_cluster_free(observed_state->cluster);
}

static void learn_node(struct observed_state *observed_state, const struct node *seen,
                       struct instant now)
{
    struct node *node = ARENA_NEW(&observed_state->arena, struct node, 1);
    *node = node_copy(&observed_state->arena, seen);
    memory_cluster_put_node(observed_state->cluster, node);

    struct seen_versions *versions = map_get(&observed_state->versions, node->name);
    if (versions == NULL) {
        versions = ARENA_NEW(&observed_state->arena, struct seen_versions, 1);
        map_add(&observed_state->versions, node->name, versions);
    } else if (!string_equal(versions->items[0].node->uid, node->uid)) {
        *versions = (struct seen_versions){0};
    }
    *ARENA_APPEND(&observed_state->arena, versions) = (struct seen_version){
        node, now, observed_state->synced[KIND_NODE], observed_state->nodes_current_ms};
}

static struct seen_spec *find_spec(const struct observed_state *observed_state,
                                   const struct object *object)
{
    for (size_t i = 0; i < observed_state->specs.count; i++) {
        struct seen_spec *seen = &observed_state->specs.items[i];
        if (seen->object->kind == object->kind && string_equal(seen->object->name, object->name)) {
            return seen;
        }
    }
    return NULL;
}

static void learn_object(struct observed_state *observed_state, struct object *object,
                         struct instant now)
{
    memory_cluster_put_object(observed_state->cluster, object);
    struct seen_spec *seen = find_spec(observed_state, object);
    bool known =
        seen != NULL && seen->gone_ms == TIME_NEVER && string_equal(seen->object->uid, object->uid);
    if (known && seen->object->generation == object->generation) {
        return;
    }
    if (seen != NULL) {
        object_release(seen->object);
    } else {
        seen = ARENA_APPEND(&observed_state->arena, &observed_state->specs);
    }
    *seen = (struct seen_spec){object_retain(object), now, known, TIME_NEVER, TIME_NEVER};
}

static void note_deletions(struct observed_state *observed_state, enum kind kind,
                           struct instant now)
{
    for (size_t i = 0; i < observed_state->specs.count; i++) {
        struct seen_spec *seen = &observed_state->specs.items[i];
        if (seen->object->kind == kind &&
            memory_cluster_object(observed_state->cluster, kind, seen->object->name) == NULL) {
            seen->gone_ms = min_i64(seen->gone_ms, now.monotonic_ms);
        }
    }
}

static void forget_kind(struct memory_cluster *cluster, enum kind kind)
{
    while (memory_cluster_count(cluster, kind) > 0) {
        memory_cluster_remove(cluster, kind, memory_cluster_name_at(cluster, kind, 0));
    }
}

void observed_state_note_clock(struct observed_state *observed_state, int64_t wall_ms)
{
    observed_state->clock_readings++;
    observed_state->clock_read_ms = wall_ms;
    size_t cursor = 0;
    for (struct seen_versions *versions;
         (versions = map_next(&observed_state->versions, &cursor)) != NULL;) {
        for (size_t i = 0; i < versions->count; i++) {
            struct instant *when = &versions->items[i].when;
            when->wall_ms = min_i64(when->wall_ms, wall_ms);
        }
    }
}

void observed_state_note_request(struct observed_state *observed_state,
                                 const struct request *request)
{
    if (request->type == REQUEST_PATCH_NODE) {
        struct arena *arena = &observed_state->arena;
        *ARENA_APPEND(arena, &observed_state->attempts) =
            (struct attempt){request->id, arena_string(arena, request->target.resource_version),
                             taints_copy(arena, request->patch.taints)};
    }
}

static void learn_reply(struct observed_state *observed_state, const struct reply *reply)
{
    bool ruled_out = reply->type == REQUEST_PATCH_NODE &&
                     (reply->outcome == OUTCOME_REJECTED || reply->outcome == OUTCOME_DEFERRED);
    for (size_t i = 0; ruled_out && i < observed_state->attempts.count; i++) {
        if (observed_state->attempts.items[i].id == reply->id) {
            observed_state->attempts.items[i].taints = (struct taints){0};
        }
    }
}

void observed_state_learn(struct observed_state *observed_state, const struct input *input,
                          struct instant now)
{
    bool about_nodes = input->type == INPUT_UPSERT_NODE ||
                       (input->type != INPUT_REPLY && input->type != INPUT_UPSERT_OBJECT &&
                        input->kind == KIND_NODE);
    if (about_nodes && now.monotonic_ms != observed_state->nodes_heard_ms) {
        if (observed_state->synced[KIND_NODE]) {
            observed_state->nodes_current_ms = observed_state->nodes_heard_ms;
        }
        observed_state->nodes_heard_ms = now.monotonic_ms;
    }
    switch (input->type) {
    case INPUT_SYNC_BEGIN:
    case INPUT_KIND_ABSENT:
        forget_kind(observed_state->cluster, input->kind);
        observed_state->synced[input->kind] = input->type == INPUT_KIND_ABSENT;
        break;
    case INPUT_SYNC_END:
    case INPUT_WATCH_LOST:
    case INPUT_WATCH_RESUMED:
        observed_state->synced[input->kind] = input->type != INPUT_WATCH_LOST;
        break;
    case INPUT_UPSERT_NODE:
        learn_node(observed_state, input->node, now);
        break;
    case INPUT_UPSERT_OBJECT:
        learn_object(observed_state, input->object, now);
        break;
    case INPUT_DELETE:
        memory_cluster_remove(observed_state->cluster, input->kind, input->name);
        break;
    case INPUT_REPLY:
        learn_reply(observed_state, input->reply);
        break;
    default:
        break;
    }
    if (input->type == INPUT_DELETE || input->type == INPUT_SYNC_END ||
        input->type == INPUT_KIND_ABSENT) {
        note_deletions(observed_state, input->kind, now);
    }
}

void observed_state_end_turn(struct observed_state *observed_state, struct instant now)
{
    for (size_t i = 0; observed_state->synced[KIND_NODE] && i < observed_state->specs.count; i++) {
        struct seen_spec *seen = &observed_state->specs.items[i];
        seen->judged_ms = min_i64(seen->judged_ms, now.monotonic_ms);
    }
}

struct seen_versions observed_state_versions(const struct observed_state *observed_state,
                                             const char *node)
{
    const struct seen_versions *versions = map_get(&observed_state->versions, node);
    assert(versions != NULL);
    return *versions;
}

const struct node *observed_state_latest(const struct observed_state *observed_state,
                                         const char *node)
{
    struct seen_versions versions = observed_state_versions(observed_state, node);
    return versions.items[versions.count - 1].node;
}

const struct seen_spec *observed_state_spec(const struct observed_state *observed_state,
                                            const struct object *object)
{
    const struct seen_spec *seen = find_spec(observed_state, object);
    assert(seen != NULL);
    return seen;
}

bool observed_state_clock_is_steady(const struct observed_state *observed_state, struct instant now)
{
    const int64_t largest_step_ms = 3 * MINUTE_MS;
    return observed_state->clock_readings == 1 ||
           now.wall_ms - observed_state->clock_read_ms > largest_step_ms;
}
