#include "core/base/strings.h"

#include <string.h>

#include "core/base/memory.h"

bool string_equal(const char *a, const char *b)
{
    return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

bool string_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool string_skip(const char **rest, char expected)
{
    bool found = **rest == expected;
    *rest += found ? 1 : 0;
    return found;
}

uint64_t string_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *text != '\0'; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    }
    return hash;
}

char *string_copy(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(memory_new(bytes), text, bytes);
}

void string_replace(char **owned, const char *text)
{
    char *copy = text != NULL ? string_copy(text) : NULL;
    free(*owned);
    *owned = copy;
}

size_t string_fit(const char *text, size_t max_bytes)
{
    size_t length = strnlen(text, max_bytes);
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U) {
        length--;
    }
    return length;
}

size_t string_read_number(const char *text, int64_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++) {
        int digit = text[i] - '0';
        *number = *number <= (INT64_MAX - digit) / 10 ? *number * 10 + digit : INT64_MAX;
    }
    return digits;
}

const char *string_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool string_list_contains(struct string_list list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (string_equal(list.items[i], text)) {
            return true;
        }
    }
    return false;
}

bool string_list_equal(struct string_list a, struct string_list b)
{
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (!string_equal(a.items[i], b.items[i])) {
            return false;
        }
    }
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_list_sort(struct string_list list)
{
    LIST_SORT(list, compare_texts);
}

struct string_list string_list_sort_unique(struct string_list list)
{
    string_list_sort(list);
    struct string_list unique = {list.items, 0};
    for (size_t i = 0; i < list.count; i++) {
        if (i == 0 || strcmp(list.items[i], unique.items[unique.count - 1]) != 0) {
            unique.items[unique.count++] = list.items[i];
        }
    }
    return unique;
}

bool string_list_search(struct string_list sorted, const char *text)
{
    return sorted.count > 0 && bsearch((const void *)&text, (const void *)sorted.items,
                                       sorted.count, sizeof *sorted.items, compare_texts) != NULL;
}

size_t string_next_word(const char **words)
{
    static const char SEPARATORS[] = ", \t\r\n";
    if (*words == NULL) {
        return 0;
    }
    *words += strspn(*words, SEPARATORS);
    return strcspn(*words, SEPARATORS);
}

bool string_has_word(const char *words, const char *word)
{
    for (size_t length; (length = string_next_word(&words)) > 0; words += length) {
        if (strncmp(word, words, length) == 0 && word[length] == '\0') {
            return true;
        }
    }
    return false;
}
