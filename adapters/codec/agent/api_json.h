/* The agent's reads from the API server and its writes, as JSON. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "core/agent/peers.h"
#include "core/base/buffer.h"

/* From a Node. `reboot_request` becomes the annotation's value. */
MUST_USE bool agent_node_decode(struct span node, struct agent_conditions *conditions,
                                struct buffer *reboot_request, struct error *error);

/* Whether a line of a node's watch shows the annotation still at `known`. */
bool agent_event_keeps_request(struct span event, const char *known);

/* Appends a strategic merge patch, which leaves all other conditions as they are. */
void agent_conditions_encode(const struct agent_conditions *conditions, struct buffer *patch);

/* Offers the ready endpoints in a list of EndpointSlices. `next_page` becomes its token. */
MUST_USE bool agent_peers_decode(struct span list, const char *own_node, struct peers *peers,
                                 struct buffer *next_page, struct error *error);
