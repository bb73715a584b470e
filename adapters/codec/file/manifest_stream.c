/* JSON has a reader of its own because libyaml refuses some of it: values in a row, and escaped
 * surrogate pairs. json/list.h finds where each object ends, and jansson parses it. */
#include "adapters/codec/file/manifest_stream.h"

#include <errno.h>
#include <string.h>

#include "adapters/codec/json/cost.h"
#include "adapters/codec/json/list.h"
#include "adapters/codec/json/tree.h"
#include "core/base/limits.h"

enum {
    LOOKAHEAD_BYTES = 4096
};

struct splitter {
    struct yaml_text text;
    struct document_sink sink;
    size_t line; /* Of the fault. */
    struct error *error;
};

/* The text of one object, being cut out of the file. */
struct piece {
    struct buffer bytes;
    size_t line;
    json_t *list; /* For an item: the fields before it. */
    size_t list_cost_bytes;
};

static void piece_fini(struct piece *piece)
{
    buffer_fini(&piece->bytes);
    json_decref(piece->list);
    *piece = (struct piece){0};
}

static size_t past_space(struct yaml_text *text, size_t distance)
{
    while (distance < LOOKAHEAD_BYTES && json_is_space((char)yaml_text_peek(text, distance))) {
        distance++;
    }
    return distance;
}

/* A brace alone is not enough: it also starts YAML in flow style. */
static bool json_is_next(struct yaml_text *text)
{
    size_t brace = past_space(text, 0);
    return yaml_text_peek(text, brace) == '{' &&
           yaml_text_peek(text, past_space(text, brace + 1)) == '"';
}

static bool append_byte(struct splitter *splitter, struct piece *piece, char byte, bool in_string)
{
    struct buffer *bytes = &piece->bytes;
    if (bytes->length == LIMIT_OBJECT_BYTES) {
        return error_set(splitter->error, "the object is larger than %zu MiB",
                         LIMIT_OBJECT_BYTES >> 20U);
    }
    /* Indentation is most of what kubectl prints, and is not held against the limit. */
    if (byte != ' ' || in_string || bytes->length == 0 || bytes->bytes[bytes->length - 1] != ' ') {
        buffer_append(bytes, &byte, 1);
    }
    return true;
}

static bool reread_as_yaml(const struct piece *piece, struct document_sink sink)
{
    FILE *file = fmemopen(piece->bytes.bytes, piece->bytes.length, "r");
    if (file == NULL) {
        return false;
    }
    CLEANUP(yaml_text_fini) struct yaml_text text;
    yaml_text_init(&text, file);
    text.line = piece->line;
    size_t line = 0;
    struct error error;
    bool sound = yaml_stream_read(&text, sink, &line, &error);
    (void)fclose(file);
    return sound;
}

static bool keep_tree(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct document *kept = context;
    json_decref(kept->tree);
    kept->tree = json_incref(document->tree);
    kept->repeated = document->repeated;
    return true;
}

/* jansson keeps no lines, so the rare object with a fault is read once more to find it. */
static bool find_fault(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct splitter *splitter = context;
    splitter->line = yaml_line_map_line(document->line_map, splitter->error->message);
    return true;
}

/* An item shares the limit on memory with its list, so `cost_bytes` is for both. */
static bool parse(struct splitter *splitter, const struct piece *piece, struct document *document)
{
    struct json_cost cost = json_cost_of(piece->bytes.bytes, piece->bytes.length);
    document->cost_bytes = piece->list_cost_bytes + cost.bytes;
    if (!json_cost_check(cost, piece->list_cost_bytes, splitter->error)) {
        splitter->line = piece->line;
        return false;
    }
    size_t line = 0;
    /* Like kubectl it tries YAML next, which forgives a trailing comma, a bare key or a repeat. */
    if (json_parse_located(piece->bytes.bytes, piece->bytes.length, &document->tree, &line,
                           splitter->error) ||
        reread_as_yaml(piece, (struct document_sink){document, .accept = keep_tree})) {
        return true;
    }
    splitter->line = piece->line + line - 1;
    return false;
}

static bool deliver(struct splitter *splitter, const struct piece *piece)
{
    struct document document = {.line_map = &(struct yaml_line_map){.line = piece->line},
                                .list = piece->list};
    bool parsed = parse(splitter, piece, &document);
    bool accepted =
        parsed && splitter->sink.accept(splitter->sink.context, &document, splitter->error);
    json_decref(document.tree); /* Before there is a second. */
    if (parsed && !accepted) {
        splitter->line = piece->line;
        (void)reread_as_yaml(piece, (struct document_sink){splitter, .accept = find_fault});
    }
    return accepted;
}

/* Parses the fields that come before `items`, for each item to refer to. */
static bool start_items(struct splitter *splitter, struct piece *fields, struct piece *item)
{
    struct document head = {0};
    buffer_append_string(&fields->bytes, "]}");
    bool parsed = parse(splitter, fields, &head);
    buffer_truncate(&fields->bytes, fields->bytes.length - 2);
    json_decref(item->list);
    item->list = head.tree;
    item->list_cost_bytes = head.cost_bytes;
    return parsed;
}

static bool read_json_document(struct splitter *splitter)
{
    struct json_list list = {.unsplit = !splitter->sink.splits_items};
    CLEANUP(piece_fini) struct piece fields = {0};
    CLEANUP(piece_fini) struct piece item = {0};
    for (enum json_list_part part = JSON_LIST_GAP; part != JSON_LIST_END;) {
        int byte = yaml_text_take(&splitter->text);
        if (byte == EOF) {
            splitter->line = item.bytes.length > 0 ? item.line : fields.line;
            return error_set(splitter->error, "invalid JSON: the file ends inside this object");
        }
        part = json_list_feed(&list, (char)byte);
        if (part == JSON_LIST_FAULT) {
            splitter->line = splitter->text.line;
            return error_set(splitter->error,
                             "invalid JSON: items must be objects, with commas between");
        }
        struct piece *piece =
            part == JSON_LIST_ITEM || part == JSON_LIST_ITEM_END ? &item : &fields;
        piece->line = piece->bytes.length > 0 ? piece->line : splitter->text.line;
        /* Counting the lines that are cut out makes it right for the fields yet to be parsed. */
        fields.line += byte == '\n' && part != JSON_LIST_FIELDS ? 1 : 0;
        splitter->line = piece->line;
        if ((part != JSON_LIST_GAP &&
             !append_byte(splitter, piece, (char)byte, list.scanner.in_string)) ||
            (part == JSON_LIST_ITEMS_START && !start_items(splitter, &fields, &item)) ||
            (part == JSON_LIST_ITEM_END && !deliver(splitter, &item))) {
            return false;
        }
        if (part == JSON_LIST_ITEM_END) {
            buffer_truncate(&item.bytes, 0);
        }
    }
    piece_fini(&item); /* The list's first fields go before all of them are parsed. */
    return deliver(splitter, &fields);
}

bool manifest_stream_read(FILE *file, const char *name, struct document_sink sink,
                          struct error *error)
{
    struct splitter splitter = {.sink = sink, .error = error};
    yaml_text_init(&splitter.text, file);
    bool sound = true;
    while (sound && json_is_next(&splitter.text)) {
        sound = read_json_document(&splitter);
    }
    sound = sound && yaml_stream_read(&splitter.text, sink, &splitter.line, error);
    yaml_text_fini(&splitter.text);
    if (splitter.text.fault != NULL) {
        return error_set(error, "%s: %s", name, splitter.text.fault);
    }
    return sound || error_wrap(error, "%s:%zu", name, splitter.line);
}

bool manifest_stream_read_path(const char *path, struct document_sink sink, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    bool sound = manifest_stream_read(file, path, sink, error);
    (void)fclose(file);
    return sound;
}
