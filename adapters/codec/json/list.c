#include "adapters/codec/json/list.h"

static const char ITEMS_START[] = "\"items\":[";

static enum json_list_part feed_fields(struct json_list *list, char byte)
{
    bool between_values = list->scanner.depth == 1 && !list->scanner.in_string;
    if (byte == ITEMS_START[list->matched] && (list->matched > 0 || between_values)) {
        list->matched++;
    } else if (!between_values || !json_is_space(byte)) {
        list->matched = 0;
    }
    json_scanner_feed(&list->scanner, byte);
    list->position = list->scanner.depth > 0 ? JSON_LIST_IN_FIELDS : JSON_LIST_AFTER;
    if (ITEMS_START[list->matched] == '\0') {
        list->matched = 0;
        list->position = list->unsplit ? JSON_LIST_IN_FIELDS : JSON_LIST_BEFORE_ITEM;
    }
    if (list->position == JSON_LIST_BEFORE_ITEM) {
        return JSON_LIST_ITEMS_START;
    }
    return list->position == JSON_LIST_AFTER ? JSON_LIST_END : JSON_LIST_FIELDS;
}

enum json_list_part json_list_feed(struct json_list *list, char byte)
{
    if (list->position == JSON_LIST_IN_ITEM ||
        (list->position == JSON_LIST_BEFORE_ITEM && byte == '{')) {
        json_scanner_feed(&list->scanner, byte);
        list->position = list->scanner.depth > 2 ? JSON_LIST_IN_ITEM : JSON_LIST_AFTER_ITEM;
        return list->position == JSON_LIST_IN_ITEM ? JSON_LIST_ITEM : JSON_LIST_ITEM_END;
    }
    if (list->position == JSON_LIST_IN_FIELDS ||
        (list->position == JSON_LIST_BEFORE && byte == '{') ||
        (list->scanner.depth == 2 && byte == ']')) {
        return feed_fields(list, byte);
    }
    if (list->position == JSON_LIST_AFTER_ITEM && byte == ',') {
        list->position = JSON_LIST_BEFORE_ITEM;
        return JSON_LIST_GAP;
    }
    return json_is_space(byte) ? JSON_LIST_GAP : JSON_LIST_FAULT;
}

enum json_list_part json_list_advance(struct json_list *list, struct span *text, struct span *taken)
{
    size_t length = 0;
    enum json_list_part part = JSON_LIST_FIELDS;
    while ((part == JSON_LIST_FIELDS || part == JSON_LIST_ITEM) && length < text->length) {
        part = json_list_feed(list, text->bytes[length++]);
    }
    *taken = span_take(text, length);
    return part;
}
