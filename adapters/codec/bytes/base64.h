/* Standard base64, with padding, as Kubernetes writes bytes in JSON. */
#pragma once

#include "core/base/buffer.h"

void base64_encode(const void *bytes, size_t length, struct buffer *text);

/* Appends the bytes. Like Go, it skips line breaks. */
MUST_USE bool base64_decode(const char *text, struct buffer *bytes);
