#include "adapters/record/recorded_state.h"

struct entry {
    uint32_t list_number; /* Of the last list that it was seen in or after. */
    const struct node *node;
    struct object *object;
};

static void release(struct recorded_state *state, const struct node *node, struct object *object)
{
    if (node != NULL) {
        packed_node_release(&state->pool, node);
    }
    object_release(object);
}

static void forget_change(struct recorded_state *state)
{
    release(state, state->replaced_node, state->replaced_object);
    state->replaced_node = NULL;
    state->replaced_object = NULL;
    arena_reset(&state->arena);
}

static void remove_all(struct recorded_state *state, struct recorded_state_kind *kind,
                       struct string_list names)
{
    for (size_t i = 0; i < names.count; i++) {
        struct entry *entry = map_get(&kind->entries, names.items[i]);
        release(state, entry->node, entry->object);
        map_free_entry(&kind->entries, names.items[i]);
    }
}

static struct string_list unlisted(struct recorded_state *state,
                                   const struct recorded_state_kind *kind)
{
    struct string_list names = {0};
    size_t cursor = 0;
    for (const struct entry *entry; (entry = map_next(&kind->entries, &cursor)) != NULL;) {
        if (entry->list_number != kind->list_number) {
            const char *name = arena_string(
                &state->arena, entry->node != NULL ? entry->node->name : entry->object->name);
            *ARENA_APPEND(&state->arena, &names) = name;
        }
    }
    string_list_sort(names);
    return names;
}

void recorded_state_fini(struct recorded_state *state)
{
    for (struct recorded_state_kind *kind = state->kinds; kind < state->kinds + KIND_COUNT;
         kind++) {
        kind->list_number++;
        remove_all(state, kind, unlisted(state, kind));
        map_fini(&kind->entries);
    }
    forget_change(state);
    arena_fini(&state->arena);
    node_pool_fini(&state->pool);
}

static struct entry *note_seen(struct recorded_state_kind *kind, const char *name)
{
    struct entry *entry = map_entry(&kind->entries, name, sizeof *entry);
    entry->list_number = kind->list_number;
    return entry;
}

static const struct node *put_node(struct recorded_state *state, const struct node *node)
{
    struct entry *entry = note_seen(&state->kinds[KIND_NODE], node->name);
    const struct node *before = entry->node;
    state->replaced_node = before;
    entry->node = packed_node_new(&state->pool, node);
    return before != NULL && string_equal(before->uid, node->uid) ? before : NULL;
}

static const struct object *put_object(struct recorded_state *state, struct object *object)
{
    struct entry *entry = note_seen(&state->kinds[object->kind], object->name);
    struct object *before = entry->object;
    state->replaced_object = before;
    entry->object = object_retain(object);
    return before != NULL && string_equal(before->uid, object->uid) ? before : NULL;
}

struct recorded_state_change recorded_state_apply(struct recorded_state *state,
                                                  const struct input *input)
{
    forget_change(state);
    struct recorded_state_kind *kind = &state->kinds[input->kind];
    struct recorded_state_change change = {.listing = kind->listing};
    if (input->type == INPUT_UPSERT_NODE) {
        change.node_before = put_node(state, input->node);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        change.object_before = put_object(state, input->object);
    } else if (input->type == INPUT_DELETE && map_get(&kind->entries, input->name) != NULL) {
        *ARENA_APPEND(&state->arena, &change.gone) = input->name;
    } else if (input->type == INPUT_SYNC_BEGIN) {
        kind->list_number++;
        kind->listing = true;
    } else if (input->type == INPUT_SYNC_END || input->type == INPUT_KIND_ABSENT) {
        kind->list_number += input->type == INPUT_KIND_ABSENT ? 1 : 0;
        kind->listing = false;
        change.gone = unlisted(state, kind);
    }
    remove_all(state, kind, change.gone);
    change.count = kind->entries.count;
    return change;
}

const struct node *recorded_state_node(const struct recorded_state *state, const char *name)
{
    const struct entry *entry = map_get(&state->kinds[KIND_NODE].entries, name);
    return entry != NULL ? entry->node : NULL;
}
