#include "deploy/generate/crd.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapters/codec/json/tree.h"
#include "core/base/instant.h"
#include "core/model/duration.h"
#include "core/model/syntax.h"

#define LABEL_NAME "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?"
#define DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"

/* Our parsers and checks, as the API server applies them. */
static const struct syntax {
    const struct field_type *type;
    bool (*check)(const char *text, struct error *error);
    int max_length;
    const char *rule;
    const char *message;
} SYNTAXES[] = {
    {&FIELD_DURATION, NULL, DURATION_LENGTH_MAX,
     "self.matches('^(0|(([0-9]{1,6}([.][0-9]*)?|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')",
     "must be a duration such as 500ms, 60s or 1h30m, with no sign and at most six digits before a "
     "point"},
    {&FIELD_STRING, syntax_check_qualified_name, 317,
     "self.matches('^(" DNS_LABEL "([.]" DNS_LABEL ")*/)?" LABEL_NAME "$')"
     " && self.matches('^([^/]{1,253}/)?[^/]{1,63}$')",
     "must be a qualified name such as example.com/bad-disk, with at most 63 characters after the "
     "slash"},
    {&FIELD_STRING, syntax_check_label_value, 63, "self.matches('^(" LABEL_NAME ")?$')",
     "must be a label value, of letters and digits with '-', '_' or '.' between them"},
};

static const struct openapi_type {
    const struct field_type *type;
    const char *name;
    const char *min; /* The keywords for its bounds. */
    const char *max;
} TYPES[] = {
    {&FIELD_STRING, "string", "minLength", "maxLength"},
    {&FIELD_CHOICE, .name = "string"},
    {&FIELD_DURATION, .name = "string"},
    {&FIELD_TIMESTAMP, .name = "string"},
    {&FIELD_INTEGER, "integer", "minimum", "maximum"},
    {&FIELD_BOOLEAN, .name = "boolean"},
    {&FIELD_AMOUNT, .name = NULL},
    {&FIELD_STRINGS, "array", "minItems", "maxItems"},
    {&FIELD_LIST, "array", "minItems", "maxItems"},
    {&FIELD_STRING_MAP, "object", "minProperties", "maxProperties"},
    {&FIELD_OBJECT, .name = "object"},
};

static _Noreturn void refuse(const struct field *field, const char *fault)
{
    (void)fprintf(stderr, "generate: the field %s %s\n", field->name, fault);
    abort();
}

const struct field_type *crd_type_of(const struct field *field)
{
    return field->doc != NULL && field->doc->like != NULL ? field->doc->like : field->type;
}

static const struct openapi_type *openapi_type_of(const struct field *field)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (TYPES[i].type == crd_type_of(field)) {
            return &TYPES[i];
        }
    }
    refuse(field, "has a type of its own, and needs `.like` in its DOC()");
}

json_t *crd_default_of(const struct field *field)
{
    const struct field_type *type = crd_type_of(field);
    int64_t number = field->default_number;
    if (field->required || field->presence != 0) {
        return NULL;
    }
    if (type == &FIELD_DURATION && number >= 0) {
        return number == MINUTE_MS ? json_string("60s") : json_string(duration_format(number).text);
    }
    if (type == &FIELD_INTEGER && number >= field->min) {
        return json_integer(number);
    }
    if (type == &FIELD_CHOICE) {
        return json_string(field->choices[number]);
    }
    if (type == &FIELD_LIST && field->default_text != NULL) {
        return json_loads(field->default_text, 0, NULL);
    }
    if (type == &FIELD_STRING || type == &FIELD_AMOUNT) {
        return field->default_text != NULL ? json_string(field->default_text) : NULL;
    }
    return type == &FIELD_BOOLEAN ? json_false() : NULL;
}

/* Appends to the list under `key`, which it makes if there is none. */
static void append(json_t *schema, const char *key, json_t *item)
{
    json_t *list = json_object_get(schema, key);
    json_push(list != NULL ? list : json_add_array(schema, key), item);
}

static void add_rule(json_t *schema, const char *rule, const char *message)
{
    append(schema, "x-kubernetes-validations",
           json_pack("{ssss}", "rule", rule, "message", message));
}

static void add_bounds(json_t *schema, const struct field *field)
{
    const struct openapi_type *type = openapi_type_of(field);
    bool is_number = type->type == &FIELD_INTEGER;
    if (is_number) {
        bool fits = field->max != 0 && field->min >= INT32_MIN && field->max <= INT32_MAX;
        json_put_string(schema, "format", fits ? "int32" : "int64");
    }
    if (field->min != 0 || (is_number && field->max != 0)) {
        json_put(schema, type->min, json_integer(field->min));
    }
    if (field->max != 0 && field->max != INT64_MAX) {
        json_put(schema, type->max, json_integer(field->max));
    }
}

static void add_syntax(json_t *schema, const struct field *field)
{
    for (size_t i = 0; field->choices != NULL && field->choices[i] != NULL; i++) {
        append(schema, "enum", json_string(field->choices[i]));
    }
    for (size_t i = 0; i < COUNT_OF(SYNTAXES); i++) {
        if (SYNTAXES[i].type == crd_type_of(field) && SYNTAXES[i].check == field->check) {
            json_put(schema, "maxLength", json_integer(SYNTAXES[i].max_length));
            add_rule(schema, SYNTAXES[i].rule, SYNTAXES[i].message);
        }
    }
}

static void add_doc(json_t *schema, const struct field *field, bool in_spec)
{
    const struct field_doc *doc = field->doc;
    json_auto_t *fallback = in_spec ? crd_default_of(field) : NULL;
    if (doc->stored_default) {
        json_put(schema, "default", fallback != NULL ? json_incref(fallback) : json_object());
    } else if (json_is_string(fallback)) {
        json_put(
            schema, "description",
            json_sprintf("%s The default is %s.", doc->description, json_string_value(fallback)));
    } else if (json_is_integer(fallback)) {
        json_put(schema, "description",
                 json_sprintf("%s The default is %" PRId64 ".", doc->description,
                              field->default_number));
    }
    if (doc->rule != NULL) {
        add_rule(schema, doc->rule, doc->message);
    }
    if (doc->openapi != NULL &&
        json_object_update_new(schema, json_loads(doc->openapi, 0, NULL)) != 0) {
        refuse(field, "has an `.openapi` that is no JSON object");
    }
}

static json_t *schema_of(const struct field *field, bool in_spec);

/* The API server drops unknown fields when it reads an object, not only when it writes one. After
 * a rollback of the CRD, that would hide a later release's fields from the operator, which would
 * act on the rest. So a spec keeps them, and it is the webhook that refuses a misspelt field.
 * NOLINTNEXTLINE(misc-no-recursion): no deeper than our own tables. */
static void add_properties(json_t *schema, const struct field *fields, bool in_spec)
{
    if (in_spec) {
        json_put(schema, "x-kubernetes-preserve-unknown-fields", json_true());
    }
    if (fields == SELECTOR_FIELDS) {
        json_put_string(schema, "x-kubernetes-map-type", "atomic");
    }
    json_t *properties = json_object();
    for (const struct field *field = fields; field->name != NULL; field++) {
        if (field->doc == NULL) {
            refuse(field, "needs a DOC()");
        }
        if (field->required || field->doc->required) {
            append(schema, "required", json_string(field->name));
        }
        json_put(properties, field->name, schema_of(field, in_spec));
    }
    json_put(schema, "properties", properties);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than our own tables. */
static json_t *schema_of(const struct field *field, bool in_spec)
{
    const struct field_type *type = crd_type_of(field);
    json_t *schema =
        json_pack("{ss*ss*}", "description", field->doc != NULL ? field->doc->description : NULL,
                  "type", openapi_type_of(field)->name);
    struct field item = {.type = type == &FIELD_LIST ? &FIELD_OBJECT : &FIELD_STRING,
                         .choices = field->choices,
                         .check = field->check,
                         .fields = field->fields};
    add_bounds(schema, field);
    if (field->doc != NULL) {
        add_doc(schema, field, in_spec);
    }
    if (type == &FIELD_OBJECT) {
        add_properties(schema, field->fields, in_spec);
    } else if (type == &FIELD_LIST || type == &FIELD_STRINGS) {
        json_put(schema, "items", schema_of(&item, in_spec));
    } else if (type == &FIELD_STRING_MAP) {
        const struct field *values = field->doc != NULL ? field->doc->values : NULL;
        json_put(schema, "additionalProperties",
                 schema_of(values != NULL ? values : &item, in_spec));
    } else if (type == &FIELD_AMOUNT) {
        json_put(schema, "x-kubernetes-int-or-string", json_true());
    } else if (type == &FIELD_TIMESTAMP) {
        json_put_string(schema, "format", "date-time");
    } else {
        add_syntax(schema, field);
    }
    return schema;
}

static json_t *root_schema(const struct kind_schema *kind, bool is_watched)
{
    json_t *root = json_pack("{ssss}", "description", kind->crd->description, "type", "object");
    json_t *spec = json_pack("{ssss}", "description", "What is asked for.", "type", "object");
    add_properties(spec, kind->fields, true);
    if (kind->crd->rule != NULL) {
        add_rule(spec, kind->crd->rule, kind->crd->message);
    }
    if (json_object_get(spec, "required") != NULL || kind->crd->rule != NULL) {
        append(root, "required", json_string("spec"));
    } else {
        json_put(spec, "default", json_object());
    }
    /* The default tells kstatus that the operator has yet to see a new object. */
    json_t *status = json_pack("{sssss{si}}", "description", "What the operator sees.", "type",
                               "object", "default", "observedGeneration", -1);
    if (!is_watched) {
        (void)json_object_del(status, "default");
    }
    add_properties(status, kind->crd->status, false);
    json_put(root, "properties",
             json_pack("{s{ss}s{ss}s{ss}soso}", "apiVersion", "type", "string", "kind", "type",
                       "string", "metadata", "type", "object", "spec", spec, "status", status));
    return root;
}

static json_t *column_to_json(const struct column *column)
{
    return json_pack("{ssssssso*}", "name", column->name, "type", column->type, "jsonPath",
                     column->path, "priority", column->wide ? json_integer(1) : NULL);
}

json_t *crd_to_json(const struct custom_kind *kind)
{
    json_t *columns = json_array();
    for (const struct column *column = kind->schema->crd->columns; column->name != NULL; column++) {
        json_push(columns, column_to_json(column));
    }
    json_push(columns, column_to_json(
                           &(struct column){"Age", "date", .path = ".metadata.creationTimestamp"}));
    json_t *version =
        json_pack("{sssbsbso*sos{so}}", "name", kind->version, "served", true, "storage", true,
                  "subresources", kind->is_watched ? json_pack("{s{}}", "status") : NULL,
                  "additionalPrinterColumns", columns, "schema", "openAPIV3Schema",
                  root_schema(kind->schema, kind->is_watched));
    json_t *names =
        json_pack("{ssss+ssssso*}", "kind", kind->names->kind, "listKind", kind->names->kind,
                  "List", "plural", kind->names->plural, "singular", kind->singular, "shortNames",
                  kind->short_name != NULL ? json_pack("[s]", kind->short_name) : NULL);
    json_t *spec = json_pack("{sssssos[o]}", "group", kind->group, "scope", "Cluster", "names",
                             names, "versions", version);
    return json_pack("{sssss{ss++}so}", "apiVersion", "apiextensions.k8s.io/v1", "kind",
                     "CustomResourceDefinition", "metadata", "name", kind->names->plural, ".",
                     kind->group, "spec", spec);
}
