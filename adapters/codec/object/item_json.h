/* Items, in the shape of the objects that they are projected from. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/item.h"

/* struct item, less its payload. An object from the wire must go through item_from_json(). */
extern const struct field ITEM_FIELDS[];

/* Never fails: the kind may be anyone's, so a field of another type is taken as missing. */
struct item item_from_json(const json_t *json, struct arena *arena);
