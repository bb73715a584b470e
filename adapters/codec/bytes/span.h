/* Borrowed bytes, which need not end in NUL. */
#pragma once

#include <string.h>

#include "core/base/buffer.h"

struct span {
    const char *bytes;
    size_t length;
};

static inline struct span span_of(const struct buffer *buffer)
{
    return (struct span){buffer_string(buffer), buffer->length};
}

/* Splits off the first `length` bytes, or all if there are fewer. */
static inline struct span span_take(struct span *span, size_t length)
{
    struct span taken = {span->bytes, length < span->length ? length : span->length};
    span->bytes += taken.length;
    span->length -= taken.length;
    return taken;
}

static inline bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.bytes, text, span.length) == 0;
}
