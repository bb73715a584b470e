/* The walk over a table and the reporting of faults. The types are in scalars.c and
 * collections.c. */
#include "adapters/codec/schema/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapters/codec/json/tree.h"

/* One step of the path to the field being read. Steps live on the stack, so a path costs nothing
 * until there is a fault. */
struct schema_step {
    const struct schema_step *parent;
    const char *key; /* NULL for an item of an array. */
    size_t index;
};

static void append_path(struct buffer *out, const struct schema_step *last)
{
    for (const struct schema_step *done = NULL; done != last;) {
        const struct schema_step *step = last;
        while (step->parent != done) {
            step = step->parent;
        }
        if (step->key != NULL) {
            buffer_format(out, "%s%s", out->length > 0 ? "." : "", step->key);
        } else {
            buffer_format(out, "[%zu]", step->index);
        }
        done = step;
    }
}

void schema_fail(struct schema_reader *reader, const char *format, ...)
{
    if (reader->failed) {
        return;
    }
    reader->failed = true;
    va_list arguments;
    va_start(arguments, format);
    error_set(reader->error, "%s", arena_vformat(reader->arena, format, arguments));
    va_end(arguments);

    CLEANUP(buffer_fini) struct buffer path = {0};
    append_path(&path, reader->step);
    if (path.length > 0) {
        error_wrap(reader->error, "%s", buffer_string(&path));
    }
}

bool schema_expect(struct schema_reader *reader, const json_t *json, json_type type)
{
    static const char *const NAMES[] = {
        [JSON_OBJECT] = "a map",           [JSON_ARRAY] = "a list",    [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a whole number", [JSON_REAL] = "a fraction", [JSON_TRUE] = "a boolean",
        [JSON_FALSE] = "a boolean",        [JSON_NULL] = "null",
    };
    if (json == NULL) {
        return false;
    }
    if (json_typeof(json) == type || (type == JSON_TRUE && json_is_false(json))) {
        return true;
    }
    bool unquoted = type == JSON_STRING && (json_is_boolean(json) || json_is_number(json));
    schema_fail(reader, "must be %s, not %s%s", NAMES[type], NAMES[json_typeof(json)],
                unquoted ? " (put it in quotes)" : "");
    return false;
}

void schema_check_bounds(struct schema_reader *reader, const struct field *field, int64_t number,
                         const char *unit)
{
    if (field->max != 0 && (number < field->min || number > field->max)) {
        schema_fail(reader, "must %s %" PRId64 " to %" PRId64 "%s, not %" PRId64,
                    unit[0] != '\0' ? "have" : "be from", field->min, field->max, unit, number);
    } else if (field->min == 1 && number == 0 && unit[0] != '\0') {
        schema_fail(reader, "must not be empty");
    } else if (field->min != 0 && number < field->min) {
        schema_fail(reader, "must be at least %" PRId64 "%s", field->min, unit);
    }
}

static const json_t *unless_null(const json_t *json)
{
    return json_is_null(json) ? NULL : json;
}

void schema_read_member(struct schema_reader *reader, const struct field *field,
                        const json_t *object, const char *key, void *value)
{
    struct schema_step step = {reader->step, key, 0};
    reader->step = &step;
    const json_t *json = unless_null(json_object_get(object, key));
    if (json == NULL && object != NULL && field->required) {
        schema_fail(reader, "is required");
    }
    field->type->read(reader, field, json, value);
    reader->step = step.parent;
}

void schema_read_item(struct schema_reader *reader, const struct field *field, const json_t *array,
                      size_t index, void *value)
{
    struct schema_step step = {reader->step, NULL, index};
    reader->step = &step;
    const json_t *json = json_array_get(array, index);
    field->type->read(reader, field, reader->mode == SCHEMA_STRICT ? json : unless_null(json),
                      value);
    reader->step = step.parent;
}

const struct field *schema_find(const struct field *fields, const char *name)
{
    while (fields->name != NULL && !string_equal(fields->name, name)) {
        fields++;
    }
    return fields->name != NULL ? fields : NULL;
}

static void refuse_unknown_field(struct schema_reader *reader, const struct field *fields,
                                 const char *key)
{
    CLEANUP(buffer_fini) struct buffer known = {0};
    for (const struct field *field = fields; field->name != NULL; field++) {
        buffer_format(&known, "%s%s", field != fields ? ", " : "", field->name);
    }
    struct schema_step step = {reader->step, key, 0};
    reader->step = &step;
    schema_fail(reader, "unknown field (known here: %s)", buffer_string(&known));
    reader->step = step.parent;
}

static void refuse_unknown_fields(struct schema_reader *reader, const struct field *fields,
                                  const json_t *json)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (reader->mode == SCHEMA_STRICT ? (json_t *)json : NULL, key, member) {
        if (schema_find(fields, key) == NULL) {
            refuse_unknown_field(reader, fields, key);
        }
    }
}

static void read_object(struct schema_reader *reader, const struct field *object,
                        const json_t *json, void *value)
{
    if (!schema_expect(reader, json, JSON_OBJECT)) {
        json = NULL;
    }
    for (const struct field *field = object->fields; field->name != NULL; field++) {
        /* A misspelt field is also a missing one, and the spelling is the cause. */
        if (field->required && json_object_get(json, field->name) == NULL) {
            refuse_unknown_fields(reader, object->fields, json);
        }
        schema_read_member(reader, field, json, field->name, (char *)value + field->offset);
        if (field->presence != 0) {
            ((bool *)value)[field->presence - 1] =
                unless_null(json_object_get(json, field->name)) != NULL;
        }
    }
    refuse_unknown_fields(reader, object->fields, json);
}

static bool member_is_absent(const struct field *field, const void *object)
{
    if (field->presence != 0) {
        return !((const bool *)object)[field->presence - 1];
    }
    return field->type->is_default == NULL ||
           field->type->is_default(field, (const char *)object + field->offset);
}

json_t *schema_write(const struct field *fields, const void *value)
{
    json_t *json = json_object();
    for (const struct field *field = fields; field->name != NULL; field++) {
        if (field->type->write != NULL && (field->required || !member_is_absent(field, value))) {
            const void *member = (const char *)value + field->offset;
            json_put(json, field->name, field->type->write(field, member));
        }
    }
    return json;
}

static json_t *write_object(const struct field *object, const void *value)
{
    return schema_write(object->fields, value);
}

static bool object_is_default(const struct field *object, const void *value)
{
    const struct field *field = object->fields;
    while (field->name != NULL && member_is_absent(field, value)) {
        field++;
    }
    return field->name == NULL;
}

const struct field_type FIELD_OBJECT = {read_object, write_object, object_is_default};

bool schema_read(const struct field *fields, const json_t *json, const char *path,
                 enum schema_mode mode, struct arena *arena, void *value, struct error *error)
{
    struct schema_step root = {.key = path};
    struct schema_reader reader = {.arena = arena, .mode = mode, .step = &root, .error = error};
    json_auto_t *empty = json_object();
    json = unless_null(json);
    read_object(&reader, &(struct field){.fields = fields}, json != NULL ? json : empty, value);
    return !reader.failed;
}

void schema_read_ignoring_faults(const struct field *fields, const json_t *json,
                                 struct arena *arena, void *value)
{
    struct schema_reader reader = {.arena = arena, .failed = true}; /* So no fault is noted. */
    read_object(&reader, &(struct field){.fields = fields}, json, value);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than our own tables. */
const struct json_keep *schema_keep(const struct field *fields, struct arena *arena)
{
    size_t count = 0;
    while (fields[count].name != NULL) {
        count++;
    }
    struct json_keep *keep = ARENA_NEW(arena, struct json_keep, count + 1);
    for (size_t i = 0; i < count; i++) {
        keep[i].key = fields[i].name;
        keep[i].below =
            fields[i].type == &FIELD_OBJECT ? schema_keep(fields[i].fields, arena) : NULL;
    }
    return keep;
}
