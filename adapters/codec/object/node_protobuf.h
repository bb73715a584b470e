/* Reads the projection of a Node from protobuf, stepping over all the rest. */
#pragma once

#include "adapters/codec/bytes/protobuf.h"
#include "core/model/node.h"

/* `message` is a bare Node. After a problem, the result holds whatever could be read. */
struct node node_from_protobuf(struct arena *arena, struct protobuf message);
