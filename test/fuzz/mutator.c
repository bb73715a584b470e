#include "test/fuzz/mutator.h"

#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/json/tree.h"
#include "test/fuzz/target.h"

enum {
    TEXT_BYTES_MAX = 300
};

/* NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t max_length);

/* Where a value hangs in its tree. */
struct slot {
    json_t *parent;
    const char *key; /* NULL in an array. */
    size_t index;
    json_t *value;
};

struct slots {
    struct slot *items;
    size_t count;
};

struct lines {
    struct span *items;
    size_t count;
};

static void find_slots(json_t *tree, struct arena *arena, struct slots *slots)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *value = NULL;
    json_object_foreach (tree, key, value) {
        *ARENA_APPEND(arena, slots) = (struct slot){tree, key, 0, value};
        find_slots(value, arena, slots);
    }
    json_array_foreach (tree, index, value) {
        *ARENA_APPEND(arena, slots) = (struct slot){tree, NULL, index, value};
        find_slots(value, arena, slots);
    }
}

static const char *changed_text(const char *text, struct arena *arena)
{
    char bytes[TEXT_BYTES_MAX];
    size_t length = strnlen(text, sizeof bytes);
    memcpy(bytes, text, length);
    return utf8_repair(arena, bytes, LLVMFuzzerMutate((uint8_t *)bytes, length, sizeof bytes));
}

static json_t *changed_value(const json_t *value, struct arena *arena, struct random *random)
{
    static const char *const EDGE_VALUES[] = {
        "null",
        "true",
        "false",
        "\"\"",
        "\"a\\u0000\"",
        "[]",
        "{}",
        "[{}]",
        "0.5",
        "0",
        "-1",
        "9223372036854775807",
        "-9223372036854775808",
        "253402300799999",
    };
    bool keeps_type = random_below(random, 4) > 0;
    if (keeps_type && json_is_string(value)) {
        return json_string(changed_text(json_string_value(value), arena));
    }
    if (keeps_type && json_is_integer(value)) {
        uint64_t step = random_next(random) >> random_below(random, 64);
        uint64_t number = (uint64_t)json_integer_value(value);
        return json_integer((json_int_t)(random_below(random, 2) ? number + step : number - step));
    }
    return json_loads(EDGE_VALUES[random_below(random, COUNT_OF(EDGE_VALUES))],
                      JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static void change_slot(struct slot slot, struct slot donor, struct arena *arena,
                        struct random *random)
{
    enum {
        REMOVE,
        ADD,
        COPY,
        CHANGE
    };
    uint64_t choice = random_below(random, CHANGE + 3);
    if (choice == REMOVE) {
        (void)(slot.key != NULL ? json_object_del(slot.parent, slot.key)
                                : json_array_remove(slot.parent, slot.index));
        return;
    }
    json_t *value =
        choice < CHANGE ? json_deep_copy(donor.value) : changed_value(slot.value, arena, random);
    if (slot.key != NULL) {
        const char *new_key = donor.key != NULL ? donor.key : changed_text(slot.key, arena);
        json_put(slot.parent, choice == ADD ? new_key : slot.key, value);
    } else if (choice == ADD) {
        json_push(slot.parent, value);
    } else {
        (void)json_array_set_new(slot.parent, slot.index, value);
    }
}

/* False unless the line is JSON with something in it. The donor lends values if it is JSON too. */
static bool change_line(struct span *line, struct span donor, struct arena *arena,
                        struct random *random)
{
    json_auto_t *tree = json_loadb(line->bytes, line->length, JSON_ALLOW_NUL, NULL);
    json_auto_t *donor_tree = json_loadb(donor.bytes, donor.length, JSON_ALLOW_NUL, NULL);
    struct slots slots = {0};
    find_slots(tree, arena, &slots);
    size_t own_count = slots.count;
    if (own_count == 0) {
        return false;
    }
    find_slots(donor_tree, arena, &slots);
    struct slot slot = slots.items[random_below(random, own_count)];
    change_slot(slot, slots.items[random_below(random, slots.count)], arena, random);
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, tree);
    *line = (struct span){arena_string(arena, text.bytes), text.length};
    return true;
}

static bool change_lines(struct span rest, struct buffer *out, struct random *random)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct lines lines = {0};
    while (rest.length > 0) {
        *ARENA_APPEND(&arena, &lines) = sample_take_line(&rest);
    }
    struct span *line = &lines.items[random_below(random, lines.count)];
    struct span *other = &lines.items[random_below(random, lines.count)];
    struct span original = *line;
    if (!change_line(line, *other, &arena, random)) {
        return false;
    }
    if (line != other && random_below(random, 5) == 0) {
        *line = *other;
        *other = random_below(random, 2) == 0 ? original : *other;
    }
    for (size_t i = 0; i < lines.count; i++) {
        buffer_append(out, lines.items[i].bytes, lines.items[i].length);
        buffer_append_string(out, "\n");
    }
    return true;
}

size_t mutator_change(char *bytes, size_t length, size_t max_length, struct random *random)
{
    CLEANUP(buffer_fini) struct buffer out = {0};
    if (length > 0 && bytes[0] == '{' && random_below(random, 5) > 0 &&
        change_lines((struct span){bytes, length}, &out, random) && out.length <= max_length) {
        memcpy(bytes, out.bytes, out.length);
        return out.length;
    }
    return LLVMFuzzerMutate((uint8_t *)bytes, length, max_length);
}
