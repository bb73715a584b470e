/* Turns a resolution into its part of a node's patch. */
#pragma once

#include "core/node/intent.h"
#include "core/nodeconfig/resolution.h"

void patch_intend(const struct resolution *resolution, const struct node *node,
                  struct intent *intent);

/* Why the key changes, for people. */
const char *patch_reason(const struct resolution *resolution, const struct ruling *ruling);
