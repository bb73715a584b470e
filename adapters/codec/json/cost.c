#include "adapters/codec/json/cost.h"

#include "adapters/codec/json/scanner.h"
#include "core/base/limits.h"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Of the value that a byte outside any string begins, or makes room for. */
static size_t mark_cost_bytes(char previous, char byte)
{
    switch (byte) {
    case '{':
        return COST_OBJECT_BYTES;
    case '[':
        return COST_ARRAY_BYTES;
    case '"':
        return COST_STRING_BYTES;
    case ',':
    case ':':
        return COST_SLOT_BYTES;
    default:
        return is_digit(byte) && !is_digit(previous) ? COST_NUMBER_BYTES : 0;
    }
}

struct json_cost json_cost_of(const char *bytes, size_t length)
{
    struct json_cost cost = {.bytes = COST_COPIES_OF_TEXT * length};
    struct json_scanner scanner = {0};
    char previous = '\0';
    for (size_t i = 0; i < length; previous = bytes[i++]) {
        if (!scanner.in_string) {
            cost.bytes += mark_cost_bytes(previous, bytes[i]);
            cost.depth = scanner.depth > cost.depth ? scanner.depth : cost.depth;
        }
        json_scanner_feed(&scanner, bytes[i]);
    }
    return cost;
}

bool json_cost_check(struct json_cost cost, size_t held_bytes, struct error *error)
{
    if (cost.depth > LIMIT_NESTING) {
        return error_set(error, "the JSON is nested deeper than %d levels", LIMIT_NESTING);
    }
    return held_bytes + cost.bytes <= LIMIT_TREE_BYTES ||
           error_set(error,
                     "it has so many values that reading it would take more than %zu MiB of memory",
                     LIMIT_TREE_BYTES >> 20U);
}
