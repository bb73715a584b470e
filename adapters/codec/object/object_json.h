/* Objects of our kinds as JSON. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/object.h"

/* Makes an object, with one reference, and applies the CRD's defaults. `kind` is not KIND_NODE;
 * the JSON's own kind and apiVersion are not looked at.
 *
 * SCHEMA_LENIENT is for what the cluster sends: it fails only if the metadata cannot be read, and
 * a fault or an unknown field in the spec becomes the object's `problem`. SCHEMA_STRICT is for
 * files: it fails on any fault or unknown field, with "path.to.field: cause". */
MUST_USE bool object_from_json(enum kind kind, const json_t *json, enum schema_mode mode,
                               struct object **object, struct error *error);

/* The whole object, status and `problem` included, such that a lenient read gives it back. */
json_t *object_to_json(const struct object *object);
