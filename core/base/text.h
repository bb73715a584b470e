/* NUL-terminated UTF-8 strings. */
#pragma once

#include "core/base/contract.h"

struct text_list {
    const char **items;
    size_t count;
};

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);

/* The same on every machine and in every run. Not for secrets. */
uint64_t text_hash(const char *text);

/* Release with free(). */
char *text_copy(const char *text);

/* Frees `*owned` and puts a copy of `text`, or NULL, in its place. */
void text_replace(char **owned, const char *text);

/* The length of the longest prefix of at most `max_bytes` that ends on a whole character. */
size_t text_fit(const char *text, size_t max_bytes);

/* Reads the decimal digits at the start, and returns how many there are. The number is 0 without
 * any, and stops at INT64_MAX. */
size_t text_read_number(const char *text, int64_t *number);

/* "s" unless the count is one. */
const char *text_plural(size_t count);

bool text_list_contains(struct text_list list, const char *text);
bool text_list_equal(struct text_list a, struct text_list b);
void text_list_sort(struct text_list list);
