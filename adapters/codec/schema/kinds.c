#include "adapters/codec/schema/kinds.h"

#define DECLARE(kind, ...) extern const struct kind_schema kind##_SCHEMA;
OBJECT_KINDS(DECLARE)

#define ROW(kind, ...) [kind] = &kind##_SCHEMA,
static const struct kind_schema *const SCHEMAS[KIND_COUNT] = {OBJECT_KINDS(ROW)};

const struct kind_schema *kind_schema(enum kind kind)
{
    assert(kind < KIND_COUNT);
    return SCHEMAS[kind];
}
