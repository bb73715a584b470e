#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends a whole file of at most `bytes_max`. The error begins with the path. */
MUST_USE bool file_read(const char *path, size_t bytes_max, struct buffer *content,
                        struct error *error);
