/* Each kind's fields, and what else its CRD says. For the row KIND_NAME of core/model/kind.h, a
 * file here defines KIND_NAME_SCHEMA. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/object.h"

/* A column of `kubectl get`. Age is added to every kind. */
struct column {
    const char *name; /* NULL ends a table. */
    const char *type;
    const char *path;
    bool wide;
};

#define READY_REASON_PATH ".status.conditions[?(@.type==\"Ready\")].reason"

struct crd {
    const char *description;
    const struct field *status; /* See status.h. */
    const struct column *columns;
    const char *rule; /* CEL for the whole spec, and what to say when it is false. May be NULL. */
    const char *message;
    bool has_finalizer; /* So the operator needs the right to patch the objects. */
    bool in_packs;      /* Those of a pack may be created while the operator is down. */
};

struct kind_schema {
    const char *section; /* "spec", or "metadata" for a kind of which only that matters. */
    const struct field *fields;
    size_t spec_bytes;
    /* If set, works out what follows from the fields, once the rest of the object is read. */
    void (*complete)(struct object *object, void *spec);
    const struct crd *crd; /* Set with IF_SCHEMA_DOCS(). NULL for a kind of Kubernetes' own. */
    bool keeps_labels;
    /* Members of the spec's struct that `complete` looks up, and that a recording keeps beside the
     * spec. May be NULL. */
    const struct field *recorded;
};

/* NULL for KIND_NODE, which has a codec of its own. */
const struct kind_schema *kind_schema(enum kind kind);
