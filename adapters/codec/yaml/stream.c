#include "adapters/codec/yaml/stream.h"

#include <string.h>

#include "adapters/codec/json/cost.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/yaml/events.h"
#include "adapters/codec/yaml/scalar.h"
#include "core/base/limits.h"

enum {
    VALUE_BYTES = 4, /* About what JSON spends around a value. */
    /* Beyond one object's worth, aliases may multiply a text by this much. Without it each short
     * item of a list could stand for a whole object of the largest size. */
    EXPANSION_MAX = 1000,
    MEMBER_COST_BYTES = COST_STRING_BYTES + 2 * COST_SLOT_BYTES,
    ANCHOR_COST_BYTES = MEMBER_COST_BYTES + COST_ARRAY_BYTES + 4 * COST_NUMBER_BYTES,
};

/* A value's size as JSON, with its aliases expanded. */
struct size {
    size_t bytes;
    size_t cost_bytes;
    size_t height;
};

/* The same for as much of an object as has been read. */
struct extent {
    size_t bytes;
    size_t cost_bytes;
    size_t depth;
    size_t deepest;
};

/* A map or list that is still being read. */
struct frame {
    json_t *tree;
    struct yaml_line_map *line_map;
    struct yaml_line_map *member; /* In a map, between a key and its value. */
    bool merging;                 /* That key is "<<". */
    json_t *written;              /* Once a map has had a merge: the keys that it spelt out. */
    const char *anchor;
    struct extent before;
};

struct builder {
    struct yaml_events events;
    struct document_sink sink;
    struct error *error;
    json_t *anchors; /* Name to [tree, bytes, cost_bytes, height]. An alias shares the tree. */
    size_t anchors_cost_bytes;
    size_t carried_cost_bytes; /* Of the anchors, when the last item of a split list ended. */
    size_t aliased_bytes;
    struct repeated_key repeated;

    /* A split list takes two frames, for the document and for `items`, below those of its item. */
    struct frame frames[LIMIT_NESTING + 2];
    size_t frame_count;
    bool splitting;
    struct extent extent;
    struct extent list_extent;
    struct arena document_arena;
    struct arena item_arena;
};

static struct arena *arena_of(struct builder *builder)
{
    return builder->splitting ? &builder->item_arena : &builder->document_arena;
}

static struct frame *top(struct builder *builder)
{
    return builder->frame_count > 0 ? &builder->frames[builder->frame_count - 1] : NULL;
}

static bool is_at_root(const struct builder *builder)
{
    return builder->frame_count == (builder->splitting ? 2U : 0U);
}

/* An item shares the limit on memory with all that is held while it is read. */
static size_t cost_bytes_held(const struct builder *builder)
{
    return builder->extent.cost_bytes + builder->carried_cost_bytes +
           (builder->splitting ? builder->list_extent.cost_bytes : 0);
}

static bool spend(struct builder *builder, size_t cost_bytes)
{
    builder->extent.cost_bytes += cost_bytes;
    return json_cost_check((struct json_cost){.bytes = cost_bytes_held(builder)}, 0,
                           builder->error) ||
           (builder->anchors_cost_bytes > 0 &&
            error_wrap(builder->error, "with its anchors and aliases"));
}

static bool grow(struct builder *builder, struct size size)
{
    struct extent *extent = &builder->extent;
    extent->bytes += size.bytes;
    if (extent->depth + size.height > extent->deepest) {
        extent->deepest = extent->depth + size.height;
    }
    if (extent->deepest > LIMIT_NESTING) {
        return error_set(builder->error, "nested deeper than %d levels", LIMIT_NESTING);
    }
    if (extent->bytes > LIMIT_OBJECT_BYTES) {
        return error_set(builder->error, "the object is larger than %zu MiB%s",
                         LIMIT_OBJECT_BYTES >> 20U,
                         builder->aliased_bytes > 0 ? " once its aliases are expanded" : "");
    }
    return spend(builder, size.cost_bytes);
}

/* For the value that starts with the current event. */
static struct yaml_line_map *line_map_of_value(struct builder *builder)
{
    struct frame *parent = top(builder);
    if (!is_at_root(builder) && json_is_array(parent->tree)) {
        return yaml_line_map_add(arena_of(builder), parent->line_map, NULL, builder->events.line);
    }
    if (!is_at_root(builder) && parent->member != NULL) {
        return parent->member;
    }
    struct yaml_line_map *root = ARENA_NEW(arena_of(builder), struct yaml_line_map, 1);
    root->line = builder->events.line;
    return root;
}

/* Of an entry of `anchors`. Zero for NULL. */
static struct size size_of_anchor(const json_t *named)
{
    return (struct size){(size_t)json_integer_value(json_array_get(named, 1)),
                         (size_t)json_integer_value(json_array_get(named, 2)),
                         (size_t)json_integer_value(json_array_get(named, 3))};
}

static size_t anchor_cost_bytes(const char *anchor)
{
    return anchor != NULL ? ANCHOR_COST_BYTES + COST_COPIES_OF_TEXT * strlen(anchor) : 0;
}

static void set_anchor(struct builder *builder, const char *anchor, json_t *tree, struct size size)
{
    if (anchor != NULL) {
        builder->anchors_cost_bytes -=
            size_of_anchor(json_object_get(builder->anchors, anchor)).cost_bytes;
        builder->anchors_cost_bytes += size.cost_bytes;
        json_put(builder->anchors, anchor,
                 json_pack("[OIII]", tree, (json_int_t)size.bytes, (json_int_t)size.cost_bytes,
                           (json_int_t)size.height));
    }
}

static bool deliver(struct builder *builder, json_t *tree, const struct yaml_line_map *line_map)
{
    struct document document = {tree, line_map, builder->splitting ? builder->frames[0].tree : NULL,
                                cost_bytes_held(builder), builder->repeated};
    builder->repeated.line = 0;
    if (!builder->sink.accept(builder->sink.context, &document, builder->error)) {
        builder->events.line = yaml_line_map_line(line_map, builder->error->message);
        return false;
    }
    arena_reset(arena_of(builder));
    builder->extent = (struct extent){0};
    builder->carried_cost_bytes = builder->anchors_cost_bytes;
    return true;
}

static bool take_key(struct builder *builder, struct frame *map, const json_t *value)
{
    const char *key = yaml_scalar_key(value, arena_of(builder));
    if (key == NULL) {
        return error_set(builder->error, "a key must be a string or a number%s",
                         json_is_object(value) ? " (is this a template?)" : "");
    }
    const yaml_event_t *event = &builder->events.event;
    map->merging = string_equal(key, "<<") && event->type == YAML_SCALAR_EVENT &&
                   event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    map->member = yaml_line_map_add(arena_of(builder), map->line_map, key, builder->events.line);
    return true;
}

/* Of several maps the first wins. As in kubectl, and not as YAML has it, they also replace the keys
 * that stand above the "<<". */
static bool merge(struct builder *builder, struct frame *map, json_t *value)
{
    if (map->written == NULL) {
        if (!spend(builder, json_object_size(map->tree) * MEMBER_COST_BYTES)) {
            return false;
        }
        map->written = json_copy(map->tree);
    }
    for (size_t i = json_is_array(value) ? json_array_size(value) : 1; i-- > 0;) {
        json_t *source = json_is_array(value) ? json_array_get(value, i) : value;
        if (!spend(builder, json_object_size(source) * MEMBER_COST_BYTES)) {
            return false;
        }
        if (json_object_update(map->tree, source) != 0) {
            return error_set(builder->error, "\"<<\" needs a map or a list of maps");
        }
    }
    return true;
}

/* With a second `kind` or `items` at the top, kubectl would drop whole objects without a word. */
static bool note_repeat(struct builder *builder, const struct frame *map, const json_t *value)
{
    const char *key = map->member->key;
    if (json_object_get(map->written != NULL ? map->written : map->tree, key) == NULL) {
        return true;
    }
    bool differs = !json_equal(json_object_get(map->tree, key), value);
    if (builder->frame_count == 1 &&
        (string_equal(key, "items") || (differs && string_equal(key, "kind")))) {
        builder->events.line = map->member->line;
        return error_set(builder->error, "\"%s\" is given twice (is a --- missing?)", key);
    }
    struct repeated_key *repeated = &builder->repeated;
    if (differs && repeated->line == 0) {
        repeated->line = map->member->line;
        (void)snprintf(repeated->name, sizeof repeated->name, "%.*s",
                       (int)string_fit(key, sizeof repeated->name - 1), key);
    }
    return true;
}

/* Hands a finished value to whatever holds it. */
static bool attach(struct builder *builder, json_t *value, const struct yaml_line_map *line_map)
{
    if (is_at_root(builder)) {
        return deliver(builder, value, line_map);
    }
    struct frame *parent = top(builder);
    if (json_is_array(parent->tree)) {
        json_push(parent->tree, json_incref(value));
        return true;
    }
    if (parent->member == NULL) {
        return take_key(builder, parent, value);
    }
    if (!note_repeat(builder, parent, value)) {
        return false;
    }
    const char *key = parent->member->key;
    parent->member = NULL;
    if (parent->merging) {
        return merge(builder, parent, value);
    }
    json_put(parent->tree, key, json_incref(value));
    if (parent->written == NULL) {
        return true;
    }
    json_put(parent->written, key, json_true());
    return spend(builder, MEMBER_COST_BYTES);
}

/* Each is taken to cost what a string does, since it may turn out to be a key. */
static bool on_scalar(struct builder *builder, const yaml_event_t *event)
{
    const char *anchor = (const char *)event->data.scalar.anchor;
    size_t length = event->data.scalar.length;
    struct size size = {length + VALUE_BYTES,
                        COST_STRING_BYTES + COST_SLOT_BYTES + COST_COPIES_OF_TEXT * length +
                            anchor_cost_bytes(anchor),
                        0};
    json_auto_t *value = yaml_scalar_value(event);
    set_anchor(builder, anchor, value, size);
    return grow(builder, size) && attach(builder, value, line_map_of_value(builder));
}

static bool on_alias(struct builder *builder, const char *anchor)
{
    const json_t *named = json_object_get(builder->anchors, anchor);
    if (named == NULL) {
        return error_set(builder->error, "*%.80s has no finished &%.80s before it", anchor, anchor);
    }
    struct size size = size_of_anchor(named);
    builder->aliased_bytes += size.bytes;
    if (!grow(builder, size)) {
        return false;
    }
    if (builder->aliased_bytes >
        LIMIT_OBJECT_BYTES + EXPANSION_MAX * builder->events.text->bytes_read) {
        return error_set(builder->error, "aliases expand the file more than %d-fold",
                         EXPANSION_MAX);
    }
    return attach(builder, json_array_get(named, 0), line_map_of_value(builder));
}

static bool on_start(struct builder *builder, json_t *tree, const yaml_char_t *anchor)
{
    const struct yaml_line_map *member = builder->frame_count == 1 ? top(builder)->member : NULL;
    bool splits = builder->sink.splits_items && json_is_array(tree) && anchor == NULL &&
                  member != NULL && string_equal(member->key, "items");
    struct extent before = builder->extent;
    size_t cost_bytes = json_is_array(tree) ? COST_ARRAY_BYTES : COST_OBJECT_BYTES;
    cost_bytes += COST_SLOT_BYTES + anchor_cost_bytes((const char *)anchor);
    if (!grow(builder, (struct size){VALUE_BYTES, cost_bytes, 1})) {
        json_decref(tree);
        return false;
    }
    struct frame frame = {.tree = tree,
                          .line_map = line_map_of_value(builder),
                          .anchor = arena_string(arena_of(builder), (const char *)anchor),
                          .before = before};
    builder->frames[builder->frame_count++] = frame;
    builder->extent.deepest = ++builder->extent.depth;
    if (splits) {
        builder->splitting = true;
        builder->list_extent = builder->extent;
        builder->extent = (struct extent){0};
    }
    return true;
}

static bool on_end(struct builder *builder)
{
    if (is_at_root(builder)) { /* The end of a split `items`. */
        builder->splitting = false;
        builder->extent = builder->list_extent;
    }
    struct frame frame = builder->frames[--builder->frame_count];
    json_auto_t *tree = frame.tree;
    json_decref(frame.written);

    struct extent *extent = &builder->extent;
    extent->depth--;
    set_anchor(builder, frame.anchor, tree,
               (struct size){extent->bytes - frame.before.bytes,
                             extent->cost_bytes - frame.before.cost_bytes,
                             extent->deepest - extent->depth});
    if (frame.before.deepest > extent->deepest) {
        extent->deepest = frame.before.deepest;
    }
    return attach(builder, tree, frame.line_map);
}

static bool on_event(struct builder *builder, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return on_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return on_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_MAPPING_START_EVENT:
        return on_start(builder, json_object(), event->data.mapping_start.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return on_start(builder, json_array(), event->data.sequence_start.anchor);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return on_end(builder);
    case YAML_DOCUMENT_END_EVENT:
        (void)json_object_clear(builder->anchors);
        builder->anchors_cost_bytes = builder->carried_cost_bytes = 0;
        return true;
    default:
        return true;
    }
}

bool yaml_stream_read(struct yaml_text *text, struct document_sink sink, size_t *line,
                      struct error *error)
{
    struct builder builder = {.sink = sink, .error = error, .anchors = json_object()};
    yaml_events_init(&builder.events, text);
    bool sound = true;
    while (sound && builder.events.event.type != YAML_STREAM_END_EVENT) {
        sound =
            yaml_events_next(&builder.events, error) && on_event(&builder, &builder.events.event);
    }
    *line = builder.events.line;

    for (size_t i = 0; i < builder.frame_count; i++) {
        json_decref(builder.frames[i].tree);
        json_decref(builder.frames[i].written);
    }
    json_decref(builder.anchors);
    arena_fini(&builder.document_arena);
    arena_fini(&builder.item_arena);
    yaml_events_fini(&builder.events);
    return sound;
}
