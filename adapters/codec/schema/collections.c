/* The types of field that hold several values, and the tables that kinds share. */
#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/schema.h"
#include "core/model/selector.h"
#include "core/model/taint.h"

/* The layout of every list in the model. It is copied in and out, as the pointer's type varies. */
struct list {
    char *items;
    size_t count;
};

static struct list list_at(const void *value)
{
    struct list list;
    memcpy(&list, value, sizeof list);
    return list;
}

static bool list_is_empty(const struct field *field, const void *value)
{
    (void)field;
    return list_at(value).count == 0;
}

static void read_items(struct schema_reader *reader, const struct field *field,
                       const struct field *item, const json_t *json, void *value)
{
    struct list list = {0};
    if (schema_expect(reader, json, JSON_ARRAY)) {
        list.count = json_array_size(json);
        list.items = arena_array(reader->arena, list.count, item->item_bytes);
        schema_check_bounds(reader, field, (int64_t)list.count, " items");
    }
    for (size_t i = 0; i < list.count; i++) {
        schema_read_item(reader, item, json, i, list.items + i * item->item_bytes);
    }
    memcpy(value, &list, sizeof list);
}

static void read_list(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    struct field item = {
        .type = &FIELD_OBJECT, .fields = field->fields, .item_bytes = field->item_bytes};
    json_auto_t *fallback = json == NULL && field->default_text != NULL
                                ? json_loads(field->default_text, 0, NULL)
                                : NULL;
    read_items(reader, field, &item, json != NULL ? json : fallback, value);
}

static json_t *write_list(const struct field *field, const void *value)
{
    struct list list = list_at(value);
    json_t *json = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_push(json, schema_write(field->fields, list.items + i * field->item_bytes));
    }
    return json;
}

/* A list that has a default is always written, since empty then differs from absent. */
static bool list_is_default(const struct field *field, const void *value)
{
    return field->default_text == NULL && list_is_empty(field, value);
}

const struct field_type FIELD_LIST = {read_list, write_list, list_is_default};

static void read_texts(struct schema_reader *reader, const struct field *field, const json_t *json,
                       void *value)
{
    struct field item = {.type = &FIELD_STRING,
                         .choices = field->choices,
                         .check = field->check,
                         .item_bytes = sizeof(const char *)};
    read_items(reader, field, &item, json, value);
}

static json_t *write_texts(const struct field *field, const void *value)
{
    (void)field;
    return json_from_string_list(*(const struct string_list *)value);
}

const struct field_type FIELD_STRINGS = {read_texts, write_texts, list_is_empty};

static void read_pairs(struct schema_reader *reader, const struct field *field, const json_t *json,
                       void *value)
{
    struct string_map *pairs = value;
    *pairs = (struct string_map){0};
    if (!schema_expect(reader, json, JSON_OBJECT)) {
        return;
    }
    pairs->items = ARENA_NEW(reader->arena, struct pair, json_object_size(json));
    struct field text = {.type = &FIELD_STRING, .default_text = field->default_text};
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)json, key, member) {
        if (!json_is_null(member) || field->default_text != NULL) {
            struct pair *pair = &pairs->items[pairs->count++];
            pair->key = arena_string(reader->arena, key);
            schema_read_member(reader, &text, json, key, (void *)&pair->value);
        }
    }
    schema_check_bounds(reader, field, (int64_t)pairs->count, " keys");
    string_map_sort(pairs);
}

static json_t *write_pairs(const struct field *field, const void *value)
{
    (void)field;
    const struct string_map *pairs = value;
    json_t *json = json_object();
    for (size_t i = 0; i < pairs->count; i++) {
        json_put_string(json, pairs->items[i].key, pairs->items[i].value);
    }
    return json;
}

const struct field_type FIELD_STRING_MAP = {read_pairs, write_pairs, list_is_empty};

static const struct field REQUIREMENT_FIELDS[] = {
    {"key", &FIELD_STRING, offsetof(struct requirement, key), .required = true,
     DOC("A label's key.")},
    {"operator", &FIELD_STRING, offsetof(struct requirement, operator), .required = true,
     DOC("In, NotIn, Exists or DoesNotExist.")},
    {"values", &FIELD_STRINGS, offsetof(struct requirement, values),
     DOC("At least one for In and NotIn, and none otherwise.")},
    {0},
};

const struct field SELECTOR_FIELDS[] = {
    {"matchLabels", &FIELD_STRING_MAP, offsetof(struct selector, labels),
     DOC("Labels that must all be there.")},
    {"matchExpressions", &FIELD_LIST, offsetof(struct selector, expressions),
     .fields = REQUIREMENT_FIELDS, .item_bytes = sizeof(struct requirement),
     DOC("Requirements that must all be met.")},
    {0},
};

const char *const TAINT_EFFECTS[] = {TAINT_NO_SCHEDULE, TAINT_PREFER_NO_SCHEDULE, TAINT_NO_EXECUTE,
                                     NULL};

const struct field TAINT_FIELDS[] = {
    {"key", &FIELD_STRING, .offset = offsetof(struct taint, key)},
    {"value", &FIELD_STRING, .offset = offsetof(struct taint, value)},
    {"effect", &FIELD_STRING, .offset = offsetof(struct taint, effect)},
    {"timeAdded", &FIELD_TIMESTAMP, .offset = offsetof(struct taint, added_ms)},
    {0},
};
