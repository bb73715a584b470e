/* A kind's field tables as a CustomResourceDefinition. */
#pragma once

#include "deploy/generate/custom_kind.h"

json_t *crd_to_json(const struct custom_kind *kind);

/* The type of schema.h that the field looks like from outside. */
const struct field_type *crd_type_of(const struct field *field);

/* The default of a spec's field, for when it is left out. NULL if that is no single value. */
json_t *crd_default_of(const struct field *field);
