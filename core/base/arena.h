/* Many allocations with one lifetime. A zeroed arena is empty and ready. */
#pragma once

#include <stdarg.h>

#include "core/base/compiler.h"
#include "core/base/strings.h"

struct arena {
    struct arena_chunk *chunk;
    size_t used;
};

void arena_fini(struct arena *arena);

/* Forgets every allocation, but keeps a modest amount of room for the next ones. */
void arena_reset(struct arena *arena);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_array(struct arena *arena, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

/* Returns `items`, moved if need be, with room for one more zeroed item after the first `count`.
 * The array must have been grown by this function alone, starting from a count of zero. */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_bytes);

/* Appends a zeroed item to any struct with `items` and `count`, and yields a pointer to it. */
#define ARENA_APPEND(arena, list)                                                              \
    ((list)->items = arena_extend(arena, (list)->items, (list)->count, sizeof *(list)->items), \
     &(list)->items[(list)->count++])

/* NULL stays NULL. */
const char *arena_string(struct arena *arena, const char *text);
const char *arena_string_sized(struct arena *arena, const char *bytes, size_t length);
struct string_list arena_string_list(struct arena *arena, struct string_list list);

/* At most `max_bytes` of the text, in whole characters. */
const char *arena_string_cut(struct arena *arena, const char *text, size_t max_bytes);

/* Replaces each of the strings, given by address, with a copy. */
#define ARENA_COPY_STRINGS(arena, ...) \
    arena_copy_strings(arena, (const char **[]){__VA_ARGS__, NULL})
void arena_copy_strings(struct arena *arena, const char **const texts[]);

/* The text from `start` up to `end`, without the white space around it. */
const char *arena_string_trimmed(struct arena *arena, const char *start, const char *end);

/* The parts between separators. Empty ones count, so there is always at least one. */
struct string_list arena_split(struct arena *arena, const char *text, char separator);
const char *arena_join(struct arena *arena, struct string_list parts, const char *separator);

const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
