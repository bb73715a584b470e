/* Whether the first list of nodes may come from the API server's cache, which can lag.
 *
 * A current list can cost the server twice as much, and only a leader that follows another needs
 * one. A standby lists again when it gains the lead. A leader that found no Lease may still have
 * had a predecessor, which would have put a finalizer on an object before it changed a node for it.
 */
#pragma once

#include "core/engine_state.h"
#include "core/io/input.h"

/* Notes that the engine asks for a list of nodes in answer to `input`. True if it may lag. */
bool first_list_begin(struct engine *engine, const struct input *input);

/* Whether a leader has a list that may lag, and so must not write yet. */
bool first_list_is_in_doubt(const struct engine *engine);

/* For a 404, which a proxy in trouble gives too, and which may hide a finalizer. */
void first_list_on_absence(struct engine *engine);

/* Trusts the list once every kind has shown that it has no finalizer, or else asks for another. */
void first_list_check(struct engine *engine);
