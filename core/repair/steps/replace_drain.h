/* The drain that the replace step runs with no extra replica: the phase Emptying. */
#pragma once

#include "core/repair/repair.h"

/* Starts the drain once it is due. */
void replace_drain_begin(struct repair *repair);

void replace_drain_run(struct repair *repair);
