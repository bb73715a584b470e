/* Random bytes in JSON mostly end in a syntax error inside jansson, before any code of ours. So
 * where a line is JSON, most changes are made to its tree, or to the order of the lines. */
#pragma once

#include "core/base/random.h"

/* Changes the bytes in place, and returns their new length. */
size_t mutator_change(char *bytes, size_t length, size_t max_length, struct random *random);
