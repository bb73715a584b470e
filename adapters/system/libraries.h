#pragma once

#include "core/base/buffer.h"

/* Appends a line for each library that is linked in: its name, a space and its version. */
void libraries_describe(struct buffer *text);
