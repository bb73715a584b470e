/* Keeps the caches as the watches show them, and tells the controllers what changed. */
#pragma once

#include "core/engine_state.h"
#include "core/io/input.h"

/* Takes in any input that is about a cache. */
void informer_observe(struct engine *engine, const struct input *input);

/* Empties a cache. */
void informer_clear(struct engine *engine, enum kind kind);

/* Whether the cache of every required kind is complete and trusted, and its watch is up. */
bool informer_is_synced(const struct engine *engine);
