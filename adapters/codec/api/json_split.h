/* Finds an object's members without parsing it, such as the name of one that the parser refuses. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "adapters/codec/json/tree.h"
#include "core/base/arena.h"

void json_skip_space(struct span *text);

/* The value of an object's member, as far as it goes; empty if there is none. */
struct span json_split_member(struct span object, const char *key);

/* The content of a whole string without escapes, as names and versions are; otherwise "". */
const char *json_split_text(struct arena *arena, struct span value);

/* The same for a member of an object's metadata. */
const char *json_split_metadata(struct arena *arena, struct span object, const char *key);

/* Repairs strings as the protobuf reader does, so that a NUL in an annotation, which the server
 * allows, cannot hide a whole object. */
MUST_USE bool json_split_parse(struct span value, json_t **tree, struct error *error);
