/* Text from outside, made safe to show: it cannot start a line, move the cursor or change the
 * direction of writing, and bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include "core/base/buffer.h"

void escape_for_terminal(struct buffer *output, const char *text);

/* Appends a JSON string, with its quotes. */
void escape_quoted(struct buffer *output, const char *text);
