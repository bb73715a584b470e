/* Where each kind keeps its spec, and its fields. A new kind is a file like budget.c, a line
 * here, and a line in object_json.c. The tables mirror deploy/crds. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/object.h"

struct kind_schema {
    const char *section; /* "spec", or "metadata" for a kind of which only that matters. */
    const struct field *fields;
    size_t spec_bytes;
    /* If set, works out what follows from the fields, once the rest of the object is read. */
    void (*complete)(struct object *object, void *spec);
};

extern const struct kind_schema POLICY_SCHEMA;
extern const struct kind_schema BUDGET_SCHEMA;
extern const struct kind_schema CONFIG_SCHEMA;
extern const struct kind_schema PLACEMENT_SCHEMA;
extern const struct kind_schema NAMESPACE_SCHEMA;
