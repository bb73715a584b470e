/* Cuts the text of a Kubernetes list into its items as it arrives, without parsing it. The rest,
 * the list's own fields, is a JSON object with empty `items`. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "adapters/codec/json/scanner.h"

/* The part of a list that a byte belongs to. */
enum json_list_part {
    JSON_LIST_FIELDS,
    JSON_LIST_ITEMS_START, /* The "[" of `items`, which counts among the fields, as does its "]". */
    JSON_LIST_END,         /* The last byte of the fields. */
    JSON_LIST_ITEM,
    JSON_LIST_ITEM_END, /* The last byte of an item. */
    JSON_LIST_GAP,      /* A comma between items, or space around them or around the list. */
    JSON_LIST_FAULT,    /* The list and its items must be objects, with commas between items. */
};

/* A zeroed list is at the start of a text. */
struct json_list {
    bool unsplit; /* Set it to have `items` pass as one more field. */
    enum {
        JSON_LIST_BEFORE,
        JSON_LIST_IN_FIELDS,
        JSON_LIST_BEFORE_ITEM,
        JSON_LIST_IN_ITEM,
        JSON_LIST_AFTER_ITEM,
        JSON_LIST_AFTER,
    } position;
    struct json_scanner scanner;
    size_t matched; /* How much of `"items":[` has just gone by. */
};

enum json_list_part json_list_feed(struct json_list *list, char byte);

/* Takes bytes off a text that is not empty, as far as the end of one part. Gives what the last of
 * them is part of. */
enum json_list_part json_list_advance(struct json_list *list, struct span *text,
                                      struct span *taken);
