/* Writes protobuf as the API server does. Every result lives in the arena. */
#pragma once

#include "core/model/node.h"
#include "test/unit/wire/transcript.h"

struct span forge_join(struct arena *arena, struct span first, struct span second);
struct span forge_number(struct arena *arena, unsigned number, uint64_t value);
struct span forge_field(struct arena *arena, unsigned number, struct span content);
struct span forge_text(struct arena *arena, unsigned number, const char *text);

struct span forge_node(struct arena *arena, const struct node *node);
struct span forge_named_node(struct arena *arena, const char *name, const char *version);
struct span forge_envelope(struct arena *arena, const char *kind, struct span object);

/* Appends one frame of a watch of nodes. */
void forge_event(struct arena *arena, struct body *watch, const char *type, struct span node);

/* A page at version 9, whose token is "more". */
struct body forge_list(struct arena *arena, const struct span *nodes, size_t count);
