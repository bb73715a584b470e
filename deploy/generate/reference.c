#include "deploy/generate/reference.h"

#include <inttypes.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/status.h"
#include "adapters/codec/schema/toleration.h"
#include "deploy/generate/crd.h"

/* The first row that fits counts. Kubernetes' own types are named, and their fields not listed. */
static const struct type_name {
    const struct field_type *type;
    const struct field *fields;
    const char *name;
} TYPE_NAMES[] = {
    {&FIELD_OBJECT, SELECTOR_FIELDS, "label selector"},
    {&FIELD_LIST, TOLERATION_FIELDS, "list of tolerations"},
    {&FIELD_LIST, STATUS_CONDITION_FIELDS, "list of conditions"},
    {&FIELD_OBJECT, NULL, "object"},
    {&FIELD_LIST, NULL, "list"},
    {&FIELD_STRINGS, NULL, "list of strings"},
    {&FIELD_STRING_MAP, NULL, "map"},
    {&FIELD_DURATION, NULL, "duration"},
    {&FIELD_TIMESTAMP, NULL, "time"},
    {&FIELD_INTEGER, NULL, "integer"},
    {&FIELD_AMOUNT, NULL, "integer or string"},
    {&FIELD_BOOLEAN, NULL, "boolean"},
    {NULL, NULL, "string"},
};

static const struct type_name *type_name_of(const struct field *field)
{
    const struct type_name *row = TYPE_NAMES;
    while (row->type != NULL && (row->type != crd_type_of(field) ||
                                 (row->fields != NULL && row->fields != field->fields))) {
        row++;
    }
    return row;
}

static void append_type(struct buffer *out, const struct field *field)
{
    buffer_append_string(out, type_name_of(field)->name);
    for (size_t i = 0; field->choices != NULL && field->choices[i] != NULL; i++) {
        buffer_format(out, "%s`%s`", i == 0 ? ": " : ", ", field->choices[i]);
    }
    if (field->max != 0 && field->max < INT32_MAX) {
        buffer_format(out, " (%" PRId64 " to %" PRId64 ")", field->min, field->max);
    } else if (field->min > 0 || (field->min == 0 && field->max != 0)) {
        buffer_format(out, " (%" PRId64 " or more)", field->min);
    }
}

static void append_default(struct buffer *out, const struct field *field)
{
    json_auto_t *fallback = crd_default_of(field);
    if (field->required) {
        buffer_append_string(out, "required");
    } else if (json_is_string(fallback)) {
        buffer_format(out, "`%s`", json_string_value(fallback));
    } else if (fallback != NULL) {
        buffer_append_string(out, "`");
        json_print(out, fallback);
        buffer_append_string(out, "`");
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than our own tables. */
static void append_rows(struct buffer *out, const struct field *fields, const char *path,
                        bool in_spec)
{
    for (const struct field *field = fields; field->name != NULL; field++) {
        buffer_format(out, "| `%s%s` | ", path, field->name);
        append_type(out, field);
        if (in_spec) {
            buffer_append_string(out, " | ");
            append_default(out, field);
        }
        buffer_format(out, " | %s |\n", field->doc->description);
        if (field->fields != NULL && type_name_of(field)->fields == NULL) {
            CLEANUP(buffer_fini) struct buffer below = {0};
            buffer_format(&below, "%s%s%s.", path, field->name,
                          crd_type_of(field) == &FIELD_LIST ? "[]" : "");
            append_rows(out, field->fields, buffer_string(&below), in_spec);
        }
    }
}

void append_reference(struct buffer *out, const struct custom_kind *kind)
{
    const struct kind_names *names = kind->names;
    const struct kind_schema *schema = kind->schema;
    buffer_format(out, "\n## %s\n\n%s API version `%s`", names->kind, schema->crd->description,
                  names->api_version);
    if (kind->short_name != NULL) {
        buffer_format(out, ", short name `%s`", kind->short_name);
    }
    buffer_append_string(out, ".\n\n| `spec` | Type | Default | Meaning |\n|---|---|---|---|\n");
    append_rows(out, schema->fields, "", true);
    buffer_append_string(out, "\n| `status` | Type | Meaning |\n|---|---|---|\n");
    append_rows(out, schema->crd->status, "", false);
}
