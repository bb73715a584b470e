/* A file's text as UTF-8, whether it was saved as that or as UTF-16, without byte-order marks.
 * As for kubectl, a byte that is neither becomes U+FFFD. */
#pragma once

#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

struct manifest_text {
    FILE *file;
    enum {
        TEXT_UTF8,
        TEXT_UTF16_LITTLE,
        TEXT_UTF16_BIG,
    } encoding;
    struct buffer ahead;
    size_t taken; /* Of `ahead`. */
    size_t line;  /* Of the next byte, from 1. */
    size_t bytes_read;
    bool ended;
    const char *fault; /* Why it ended early, or NULL. */
};

/* The file is borrowed. */
void manifest_text_init(struct manifest_text *text, FILE *file);
void manifest_text_fini(struct manifest_text *text);

/* The byte that is `distance` past the next one, or EOF. */
int manifest_text_peek(struct manifest_text *text, size_t distance);

/* The next byte, or EOF. */
int manifest_text_take(struct manifest_text *text);
