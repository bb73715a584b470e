#include "core/base/arena.h"

#include <stdio.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
    ALIGNMENT = 8,
    FIRST_CHUNK_BYTES = 256,
    FULL_CHUNK_BYTES = 16 * 1024
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t capacity;
    _Alignas(ALIGNMENT) char bytes[];
};

static void free_chunks(struct arena_chunk *chunk)
{
    while (chunk != NULL) {
        struct arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_fini(struct arena *arena)
{
    free_chunks(arena->chunk);
    *arena = (struct arena){0};
}

void arena_reset(struct arena *arena)
{
    if (arena->chunk == NULL || arena->chunk->capacity > FULL_CHUNK_BYTES) {
        arena_fini(arena);
        return;
    }
    free_chunks(arena->chunk->older);
    arena->chunk->older = NULL;
    arena->used = 0;
}

static void add_chunk(struct arena *arena, size_t needed)
{
    size_t capacity = arena->chunk != NULL ? arena->chunk->capacity * 2 : FIRST_CHUNK_BYTES;
    if (capacity > FULL_CHUNK_BYTES) {
        capacity = FULL_CHUNK_BYTES;
    }
    if (capacity < needed) {
        capacity = needed;
    }
    struct arena_chunk *chunk = memory_resize(NULL, 1, sizeof *chunk + capacity);
    chunk->older = arena->chunk;
    chunk->capacity = capacity;
    *arena = (struct arena){.chunk = chunk};
}

static char *take(struct arena *arena, size_t bytes, size_t alignment)
{
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (arena->chunk == NULL || start + bytes > arena->chunk->capacity) {
        add_chunk(arena, bytes);
        start = 0;
    }
    arena->used = start + bytes;
    return arena->chunk->bytes + start;
}

void *arena_array(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2) {
        panic("allocation size overflows");
    }
    return memset(take(arena, bytes, ALIGNMENT), 0, bytes);
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_bytes)
{
    /* Capacities are powers of two, so the count tells when the array is full. */
    if ((count & (count - 1)) != 0) {
        return items;
    }
    void *grown = arena_array(arena, count > 0 ? count * 2 : 1, item_bytes);
    return count > 0 ? memcpy(grown, items, count * item_bytes) : grown;
}

const char *arena_string_sized(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (length > 0) {
        memcpy(copy, bytes, length);
    }
    copy[length] = '\0';
    return copy;
}

const char *arena_string(struct arena *arena, const char *text)
{
    return text != NULL ? arena_string_sized(arena, text, strlen(text)) : NULL;
}

const char *arena_string_cut(struct arena *arena, const char *text, size_t max_bytes)
{
    return arena_string_sized(arena, text, string_fit(text, max_bytes));
}

void arena_copy_strings(struct arena *arena, const char **const texts[])
{
    for (; *texts != NULL; texts++) {
        **texts = arena_string(arena, **texts);
    }
}

const char *arena_string_trimmed(struct arena *arena, const char *start, const char *end)
{
    static const char WHITE_SPACE[] = " \t\n\v\f\r";
    while (start < end && strchr(WHITE_SPACE, *start) != NULL) {
        start++;
    }
    while (start < end && strchr(WHITE_SPACE, end[-1]) != NULL) {
        end--;
    }
    return arena_string_sized(arena, start, (size_t)(end - start));
}

struct string_list arena_string_list(struct arena *arena, struct string_list list)
{
    struct string_list copy = {ARENA_NEW(arena, const char *, list.count), list.count};
    for (size_t i = 0; i < list.count; i++) {
        copy.items[i] = arena_string(arena, list.items[i]);
    }
    return copy;
}

struct string_list arena_split(struct arena *arena, const char *text, char separator)
{
    struct string_list parts = {0};
    for (const char *end; (end = strchr(text, separator)) != NULL; text = end + 1) {
        *ARENA_APPEND(arena, &parts) = arena_string_sized(arena, text, (size_t)(end - text));
    }
    *ARENA_APPEND(arena, &parts) = arena_string(arena, text);
    return parts;
}

const char *arena_join(struct arena *arena, struct string_list parts, const char *separator)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    for (size_t i = 0; i < parts.count; i++) {
        buffer_format(&text, "%s%s", i > 0 ? separator : "", parts.items[i]);
    }
    return arena_string(arena, buffer_string(&text));
}

const char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    assert(length >= 0);

    char *text = take(arena, (size_t)length + 1, 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
