#include "adapters/record/scene.h"

#include "core/base/memory.h"

struct entry {
    char *name;
    uint32_t list_number; /* Of the last list that it was seen in or after. */
    const struct node *node;
    struct object *object;
};

static void release(struct scene *scene, const struct node *node, struct object *object)
{
    if (node != NULL) {
        packed_node_release(&scene->pool, node);
    }
    object_release(object);
}

static void forget_change(struct scene *scene)
{
    release(scene, scene->replaced_node, scene->replaced_object);
    scene->replaced_node = NULL;
    scene->replaced_object = NULL;
    arena_reset(&scene->arena);
}

static void remove_all(struct scene *scene, struct scene_kind *kind, struct text_list names)
{
    for (size_t i = 0; i < names.count; i++) {
        struct entry *entry = map_get(&kind->entries, names.items[i]);
        map_remove(&kind->entries, entry->name);
        release(scene, entry->node, entry->object);
        free(entry->name);
        free(entry);
    }
}

static struct text_list unlisted(struct scene *scene, const struct scene_kind *kind)
{
    struct text_list names = {0};
    size_t cursor = 0;
    for (const struct entry *entry; (entry = map_next(&kind->entries, &cursor)) != NULL;) {
        if (entry->list_number != kind->list_number) {
            const char *name = arena_text(&scene->arena, entry->name);
            *ARENA_APPEND(&scene->arena, &names) = name;
        }
    }
    text_list_sort(names);
    return names;
}

void scene_fini(struct scene *scene)
{
    for (struct scene_kind *kind = scene->kinds; kind < scene->kinds + KIND_COUNT; kind++) {
        kind->list_number++;
        remove_all(scene, kind, unlisted(scene, kind));
        map_fini(&kind->entries);
    }
    forget_change(scene);
    arena_fini(&scene->arena);
    node_pool_fini(&scene->pool);
}

static struct entry *sight(struct scene_kind *kind, const char *name)
{
    struct entry *entry = map_get(&kind->entries, name);
    if (entry == NULL) {
        entry = memory_new(sizeof *entry);
        entry->name = text_copy(name);
        map_add(&kind->entries, entry->name, entry);
    }
    entry->list_number = kind->list_number;
    return entry;
}

static const struct node *put_node(struct scene *scene, const struct node *node)
{
    struct entry *entry = sight(&scene->kinds[KIND_NODE], node->name);
    const struct node *before = entry->node;
    scene->replaced_node = before;
    entry->node = packed_node_new(&scene->pool, node);
    return before != NULL && text_equal(before->uid, node->uid) ? before : NULL;
}

static const struct object *put_object(struct scene *scene, struct object *object)
{
    struct entry *entry = sight(&scene->kinds[object->kind], object->name);
    struct object *before = entry->object;
    scene->replaced_object = before;
    entry->object = object_retain(object);
    return before != NULL && text_equal(before->uid, object->uid) ? before : NULL;
}

struct scene_change scene_apply(struct scene *scene, const struct input *input)
{
    forget_change(scene);
    struct scene_kind *kind = &scene->kinds[input->kind];
    struct scene_change change = {.listing = kind->listing};
    if (input->type == INPUT_UPSERT_NODE) {
        change.node_before = put_node(scene, input->node);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        change.object_before = put_object(scene, input->object);
    } else if (input->type == INPUT_DELETE && map_get(&kind->entries, input->name) != NULL) {
        *ARENA_APPEND(&scene->arena, &change.gone) = input->name;
    } else if (input->type == INPUT_SYNC_BEGIN) {
        kind->list_number++;
        kind->listing = true;
    } else if (input->type == INPUT_SYNC_END || input->type == INPUT_KIND_ABSENT) {
        kind->list_number += input->type == INPUT_KIND_ABSENT ? 1 : 0;
        kind->listing = false;
        change.gone = unlisted(scene, kind);
    }
    remove_all(scene, kind, change.gone);
    change.count = kind->entries.count;
    return change;
}

const struct node *scene_node(const struct scene *scene, const char *name)
{
    const struct entry *entry = map_get(&scene->kinds[KIND_NODE].entries, name);
    return entry != NULL ? entry->node : NULL;
}
