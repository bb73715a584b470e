#include "adapters/codec/api/json_split.h"

#include <string.h>

#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/json/scanner.h"

void json_skip_space(struct span *text)
{
    while (text->length > 0 && json_is_space(text->bytes[0])) {
        span_take(text, 1);
    }
}

static bool take_mark(struct span *text, char mark)
{
    json_skip_space(text);
    return text->length > 0 && *span_take(text, 1).bytes == mark;
}

static struct span take_value(struct span *text)
{
    json_skip_space(text);
    struct json_scanner scanner = {0};
    size_t length = 0;
    for (bool done = false; !done && length < text->length; length++) {
        char byte = text->bytes[length];
        bool was_inside = scanner.in_string || scanner.depth > 0;
        if (!was_inside && (byte == '}' || byte == ']' || byte == ',' || json_is_space(byte))) {
            break; /* Only the byte after a number or a word shows its end. */
        }
        json_scanner_feed(&scanner, byte);
        done = was_inside && !scanner.in_string && scanner.depth == 0;
    }
    return span_take(text, length);
}

static struct span unquoted(struct span value)
{
    if (value.length < 2 || value.bytes[0] != '"' || value.bytes[value.length - 1] != '"' ||
        memchr(value.bytes, '\\', value.length) != NULL) {
        return (struct span){"", 0};
    }
    return (struct span){value.bytes + 1, value.length - 2};
}

struct span json_split_member(struct span object, const char *key)
{
    for (char mark = '{'; take_mark(&object, mark); mark = ',') {
        struct span name = unquoted(take_value(&object));
        if (!take_mark(&object, ':')) {
            break;
        }
        struct span value = take_value(&object);
        if (span_is(name, key)) {
            return value;
        }
    }
    return (struct span){"", 0};
}

const char *json_split_text(struct arena *arena, struct span value)
{
    struct span text = unquoted(value);
    return utf8_repair(arena, text.bytes, text.length);
}

const char *json_split_metadata(struct arena *arena, struct span object, const char *key)
{
    return json_split_text(arena, json_split_member(json_split_member(object, "metadata"), key));
}

/* "\u0000" and "\ufffd" are as long as each other, so one can overwrite the other. */
static void replace_escaped_nuls(char *text)
{
    static const char REPLACEMENT[] = {'f', 'f', 'f', 'd'};
    while ((text = strchr(text, '\\')) != NULL && *++text != '\0') {
        if (string_starts_with(text, "u0000")) {
            memcpy(text + 1, REPLACEMENT, sizeof REPLACEMENT);
        }
        text++;
    }
}

bool json_split_parse(struct span value, json_t **tree, struct error *error)
{
    if (utf8_valid_length(value.bytes, value.length) == value.length &&
        memmem(value.bytes, value.length, "\\u0000", strlen("\\u0000")) == NULL) {
        return json_parse(value.bytes, value.length, tree, error);
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    char *text = (char *)utf8_repair(&arena, value.bytes, value.length);
    replace_escaped_nuls(text);
    return json_parse(text, strlen(text), tree, error);
}
