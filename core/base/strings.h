/* NUL-terminated UTF-8 strings. */
#pragma once

#include "core/base/compiler.h"

struct string_list {
    const char **items;
    size_t count;
};

/* NULL equals only NULL. */
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *text, const char *prefix);
bool string_ends_with(const char *text, const char *suffix);

static inline const char *string_or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* Steps over the next character if it is the expected one. */
bool string_skip(const char **rest, char expected);

/* The same on every machine and in every run. Not for secrets. */
uint64_t string_hash(const char *text);

/* Release with free(). */
char *string_copy(const char *text);

/* Frees `*owned` and puts a copy of `text`, or NULL, in its place. */
void string_replace(char **owned, const char *text);

/* The length of the longest prefix of at most `max_bytes` that ends on a whole character. */
size_t string_fit(const char *text, size_t max_bytes);

/* Reads the decimal digits at the start, and returns how many there are. The number is 0 without
 * any, and stops at INT64_MAX. */
size_t string_read_number(const char *text, int64_t *number);

/* "s" unless the count is one. */
const char *string_plural(size_t count);

bool string_list_contains(struct string_list list, const char *text);
bool string_list_equal(struct string_list a, struct string_list b);
void string_list_sort(struct string_list list);

/* Sorts in place, and returns the part that holds each string once. */
struct string_list string_list_sort_unique(struct string_list list);

/* As string_list_contains(), by binary search. */
bool string_list_search(struct string_list sorted, const char *text);

/* For words with commas or white space between: moves to the start of one and returns its length,
 * or 0 at the end. NULL has no words. */
size_t string_next_word(const char **words);
bool string_has_word(const char *words, const char *word);
