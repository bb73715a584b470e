/* Whether the first list of nodes may come from the API server's cache, which can lag.
 *
 * A current list can cost the server twice as much, and only a leader that follows another needs
 * one. A standby lists again when it gains the lead. A leader that found no Lease may still have
 * had a predecessor, which would have put a finalizer on an object before it changed a node for it.
 */
#pragma once

#include "core/engine_state.h"
#include "core/io/input.h"

/* For each list of nodes, when the engine asks for it in answer to `input`. */
bool first_list_may_lag(struct engine *engine, const struct input *input);

/* Trusts the list once every kind has shown that it has no finalizer, or else asks for another. */
void first_list_check(struct engine *engine);
