/* A table of fields says once how a C struct looks as JSON. Reading, writing, defaults, checks, the
 * search for unknown fields, the CRDs and docs/reference.md all follow from it:
 *
 *     static const struct field FLAP[] = {
 *         {"count", &FIELD_INTEGER, offsetof(struct flap, count), .min = 2, .max = 100},
 *         {"window", &FIELD_DURATION, offsetof(struct flap, window_ms), .required = true},
 *         {0},
 *     };
 *
 * As for the API server, null is the same as absent. */
#pragma once

#include <jansson.h>

#include "adapters/codec/json/prune.h"
#include "core/base/arena.h"
#include "core/base/error.h"

enum schema_mode {
    SCHEMA_LENIENT, /* Unknown fields are ignored. */
    SCHEMA_STRICT,
};

struct field {
    const char *name; /* NULL ends a table. */
    const struct field_type *type;
    size_t offset;
    bool required;   /* Wherever its parent is present. */
    size_t presence; /* FIELD_PRESENCE() of a bool that tells absent from empty. */

    /* NULL means "". For a list, JSON. For a map, what null means, and NULL drops the key. */
    const char *default_text;
    int64_t default_number;
    int64_t min; /* Of a number, or of the length of a text or list. Unchecked if both are 0. */
    int64_t max; /* 0 means no upper bound. */
    const char *const *choices; /* Of a text or a list's texts, up to a NULL. */
    bool (*check)(const char *text, struct error *error); /* Likewise. */

    const struct field *fields; /* Of an object or a list's items, with offsets from its start. */
    size_t item_bytes;

    const struct field_doc *doc; /* Set with DOC(), for a field of one of our CRDs. */
};

/* Only for `make generate`, which writes a field into its CRD and docs/reference.md. */
struct field_doc {
    const char *description; /* The default, the bounds and the choices are added to it. */
    /* The API server stores the default in each object. Not for a new field: after a rollback it
     * would be an unknown field in objects whose authors never set it. */
    bool stored_default;
    const char *rule; /* CEL, and what to say when it is false. */
    const char *message;
    const struct field_type *like; /* For a type of a kind's own, the one that it looks like. */
    const struct field *values;    /* Of a map whose values are not strings. */
    const char *openapi;           /* A JSON object to merge into the field's schema. */
    bool required;                 /* By the API server, although we read on without it. */
};

/* Only the generator is built with SCHEMA_DOCS=1, so the operator holds none of this text. */
#ifndef SCHEMA_DOCS
#define SCHEMA_DOCS 0
#endif
#define IF_SCHEMA_DOCS(pointer) (SCHEMA_DOCS ? (pointer) : NULL)
#define DOC(...) .doc = IF_SCHEMA_DOCS((&(const struct field_doc){.description = __VA_ARGS__}))

#define FIELD_PRESENCE(type, member) (offsetof(type, member) + 1)

extern const struct field_type FIELD_STRING;           /* const char *, never NULL */
extern const struct field_type FIELD_CHOICE;           /* An enum that indexes `choices` */
extern const struct field_type FIELD_INTEGER;          /* int64_t */
extern const struct field_type FIELD_BOOLEAN;          /* bool, false by default */
extern const struct field_type FIELD_DURATION;         /* int64_t milliseconds */
extern const struct field_type FIELD_TIMESTAMP;        /* int64_t milliseconds, or TIME_UNSET */
extern const struct field_type FIELD_CONDITION_STATUS; /* enum condition_status */
extern const struct field_type FIELD_AMOUNT;     /* const char *, from an integer or a string */
extern const struct field_type FIELD_STRINGS;    /* struct string_list */
extern const struct field_type FIELD_STRING_MAP; /* struct string_map */
extern const struct field_type FIELD_OBJECT;     /* A struct of `fields` */
extern const struct field_type FIELD_LIST;       /* {items, count} of structs of `fields` */
extern const struct field_type FIELD_IGNORED;    /* Accepted, and stored nowhere */

#define DURATION_LENGTH_MAX 64 /* The API server prices a CEL rule by the longest text. */

extern const char *const CONDITION_STATUSES[];
extern const char *const TAINT_EFFECTS[];

/* Tables that several kinds share. */
extern const struct field SELECTOR_FIELDS[]; /* struct selector */
extern const struct field TAINT_FIELDS[];    /* struct taint, unchecked */

/* Fills the zeroed struct at `value` from the arena. `path` is where `json` sits in its document,
 * such as "spec" or "". After a fault it reads on, so the struct is always whole, and then fails
 * with the first as "path.to.field: cause". */
MUST_USE bool schema_read(const struct field *fields, const json_t *json, const char *path,
                          enum schema_mode mode, struct arena *arena, void *value,
                          struct error *error);

/* A lenient read, in which a field of another type is taken as missing. */
void schema_read_ignoring_faults(const struct field *fields, const json_t *json,
                                 struct arena *arena, void *value);

/* NULL if the table has no field of this name. */
const struct field *schema_find(const struct field *fields, const char *name);

/* Leaves out what is optional and has its default. */
json_t *schema_write(const struct field *fields, const void *value);

/* The table, in the arena, with which json_prune() keeps all that these fields read. */
const struct json_keep *schema_keep(const struct field *fields, struct arena *arena);

/* The rest is for those who define a type of field. */

struct schema_reader {
    struct arena *arena;
    enum schema_mode mode;
    const struct schema_step *step;
    struct error *error;
    bool failed;
};

struct field_type {
    /* `json` is NULL if the field is absent. Must leave a usable value, even after a fault. */
    void (*read)(struct schema_reader *reader, const struct field *field, const json_t *json,
                 void *value);
    /* Both NULL for a field that is never written. */
    json_t *(*write)(const struct field *field, const void *value);
    bool (*is_default)(const struct field *field, const void *value);
};

/* Notes a fault in the field being read. */
void schema_fail(struct schema_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether `json` is present and of this type, JSON_TRUE standing for both booleans. Another type is
 * a fault. */
bool schema_expect(struct schema_reader *reader, const json_t *json, json_type type);

/* Notes a fault unless the number is within the field's bounds. `unit` is "" or, say, " items". */
void schema_check_bounds(struct schema_reader *reader, const struct field *field, int64_t number,
                         const char *unit);

/* Reads one member of a map, or one item of an array, as `field`, whose offset is not used. */
void schema_read_member(struct schema_reader *reader, const struct field *field,
                        const json_t *object, const char *key, void *value);
void schema_read_item(struct schema_reader *reader, const struct field *field, const json_t *array,
                      size_t index, void *value);
