#include "adapters/codec/record/fields.h"

#include <inttypes.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/status_json.h"
#include "core/model/kind.h"

static void read_kind(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    const char *name = NULL;
    FIELD_STRING.read(reader, field, json, (void *)&name);
    if (!kind_parse(name, value)) {
        schema_fail(reader, "this release does not know the kind \"%.64s\"", name);
    }
}

static json_t *write_kind(const struct field *field, const void *value)
{
    (void)field;
    return json_from_string(kind_names(*(const enum kind *)value)->kind);
}

const struct field_type FIELD_KIND = {.read = read_kind, .write = write_kind};

static void read_size(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    int64_t number = 0;
    FIELD_INTEGER.read(reader, field, json, &number);
    *(size_t *)value = (size_t)number;
}

static json_t *write_size(const struct field *field, const void *value)
{
    (void)field;
    return json_integer((json_int_t)(*(const size_t *)value));
}

const struct field_type FIELD_SIZE = {.read = read_size, .write = write_size};

static void read_seed(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    const char *text = NULL;
    FIELD_STRING.read(reader, field, json, (void *)&text);
    char *end = NULL;
    *(uint64_t *)value = strtoull(text, &end, 10);
    if (end == text || *end != '\0') {
        schema_fail(reader, "must be a number in quotes");
    }
}

static json_t *write_seed(const struct field *field, const void *value)
{
    (void)field;
    return json_sprintf("%" PRIu64, *(const uint64_t *)value);
}

const struct field_type FIELD_SEED = {.read = read_seed, .write = write_seed};

static void read_node(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    (void)field;
    struct error error;
    if (!node_from_json(json, reader->arena, value, &error)) {
        schema_fail(reader, "%s", error.message);
    }
}

static json_t *write_node(const struct field *field, const void *value)
{
    (void)field;
    return node_to_json(value);
}

const struct field_type FIELD_NODE = {.read = read_node, .write = write_node};

static void read_heartbeats(struct schema_reader *reader, const struct field *field,
                            const json_t *json, void *value)
{
    struct node_conditions *conditions = value;
    size_t count =
        json != NULL && schema_expect(reader, json, JSON_ARRAY) ? json_array_size(json) : 0;
    for (size_t i = 0; i < count; i++) {
        int64_t seconds = 0;
        FIELD_INTEGER.read(reader, field, json_array_get(json, i), &seconds);
        *ARENA_APPEND(reader->arena, conditions) =
            (struct node_condition){.heartbeat_s = (uint32_t)seconds};
    }
}

static json_t *write_heartbeats(const struct field *field, const void *value)
{
    (void)field;
    const struct node_conditions *conditions = value;
    json_t *json = json_array();
    for (size_t i = 0; i < conditions->count; i++) {
        json_push(json, json_integer(conditions->items[i].heartbeat_s));
    }
    return json;
}

static bool has_no_heartbeats(const struct field *field, const void *value)
{
    (void)field;
    const struct node_conditions *conditions = value;
    for (size_t i = 0; i < conditions->count; i++) {
        if (conditions->items[i].heartbeat_s != 0) {
            return false;
        }
    }
    return true;
}

const struct field_type FIELD_HEARTBEATS = {read_heartbeats, write_heartbeats, has_no_heartbeats};

static void read_status(struct schema_reader *reader, const struct field *field, const json_t *json,
                        void *value)
{
    (void)field;
    bool is_object = schema_expect(reader, json, JSON_OBJECT);
    *(struct status *)value = status_from_json(is_object ? json : NULL, reader->arena);
}

static json_t *write_status(const struct field *field, const void *value)
{
    (void)field;
    return status_to_json(value);
}

const struct field_type FIELD_STATUS = {.read = read_status, .write = write_status};

static void read_map_patch(struct schema_reader *reader, const struct field *field,
                           const json_t *json, void *value)
{
    (void)field;
    struct string_map *pairs = value;
    FIELD_STRING_MAP.read(reader, &(struct field){.default_text = ""}, json, pairs);
    for (size_t i = 0; i < pairs->count; i++) {
        if (json_is_null(json_object_get(json, pairs->items[i].key))) {
            pairs->items[i].value = NULL;
        }
    }
}

static json_t *write_map_patch(const struct field *field, const void *value)
{
    return FIELD_STRING_MAP.write(field, value);
}

static bool map_patch_is_empty(const struct field *field, const void *value)
{
    return FIELD_STRING_MAP.is_default(field, value);
}

const struct field_type FIELD_STRING_MAP_PATCH = {read_map_patch, write_map_patch,
                                                  map_patch_is_empty};
