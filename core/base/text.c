#include "core/base/text.h"

#include <string.h>

#include "core/base/memory.h"

bool text_equal(const char *a, const char *b)
{
    return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

uint64_t text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *text != '\0'; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    }
    return hash;
}

char *text_copy(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(memory_new(bytes), text, bytes);
}

void text_replace(char **owned, const char *text)
{
    char *copy = text != NULL ? text_copy(text) : NULL;
    free(*owned);
    *owned = copy;
}

size_t text_fit(const char *text, size_t max_bytes)
{
    size_t length = strnlen(text, max_bytes);
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U) {
        length--;
    }
    return length;
}

size_t text_read_number(const char *text, int64_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++) {
        int digit = text[i] - '0';
        *number = *number <= (INT64_MAX - digit) / 10 ? *number * 10 + digit : INT64_MAX;
    }
    return digits;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool text_list_contains(struct text_list list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(list.items[i], text)) {
            return true;
        }
    }
    return false;
}

bool text_list_equal(struct text_list a, struct text_list b)
{
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (!text_equal(a.items[i], b.items[i])) {
            return false;
        }
    }
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_list_sort(struct text_list list)
{
    if (list.count > 1) {
        qsort(list.items, list.count, sizeof *list.items, compare_texts);
    }
}
