#include "cmd/cli/flags.h"

#include <string.h>

#include "adapters/codec/file/manifest_paths.h"
#include "core/base/instant.h"
#include "core/model/duration.h"

static const char *const TRUE_WORDS = "1|t|T|true|TRUE|True";
static const char *const FALSE_WORDS = "0|f|F|false|FALSE|False";

struct parser {
    const struct flag_group *groups;
    struct string_list arguments;
    size_t next;
    struct arena *arena;
    char *options;
    struct string_list *recursive; /* The list that a FLAG_RECURSIVE is on for, or NULL. */
};

bool flag_takes_value(const struct flag *flag)
{
    return flag->type != FLAG_BOOL && flag->type != FLAG_RECURSIVE;
}

static bool is_one_of(const char *word, const char *choices, struct arena *arena)
{
    return string_list_contains(arena_split(arena, choices, '|'), word);
}

static bool parse_number(const char *value, size_t max, size_t *number)
{
    int64_t parsed = 0;
    size_t digits = string_read_number(value, &parsed);
    *number = (size_t)parsed;
    return digits > 0 && value[digits] == '\0' && *number <= max;
}

static bool assign(const struct flag *flag, const char *value, void *field, struct arena *arena,
                   struct error *error)
{
    switch (flag->type) {
    case FLAG_STRING:
        *(const char **)field = value;
        return true;
    case FLAG_CHOICE:
        *(const char **)field = value;
        return is_one_of(value, flag->placeholder, arena) ||
               error_set(error, "\"%s\" is not one of %s", value, flag->placeholder);
    case FLAG_LIST:
        *ARENA_APPEND(arena, (struct string_list *)field) = value;
        return true;
    case FLAG_NUMBER:
        return parse_number(value, flag->max, field) ||
               error_set(error, "\"%s\" is not a number from 0 to %zu", value, flag->max);
    case FLAG_DURATION:
        return duration_parse(value, field, error);
    case FLAG_BOOL:
    case FLAG_RECURSIVE:
        *(bool *)field = is_one_of(value, TRUE_WORDS, arena);
        return *(bool *)field || is_one_of(value, FALSE_WORDS, arena) ||
               error_set(error, "\"%s\" is neither true nor false", value);
    }
    panic("flag type out of range");
}

static void assign_defaults(const struct parser *parser)
{
    for (const struct flag_group *group = parser->groups; group->flags != NULL; group++) {
        for (const struct flag *flag = group->flags; flag->name != NULL; flag++) {
            struct error error;
            void *field = parser->options + group->offset + flag->offset;
            if (flag->type == FLAG_DURATION) {
                *(int64_t *)field = TIME_NEVER;
            }
            if (flag->fallback != NULL &&
                !assign(flag, flag->fallback, field, parser->arena, &error)) {
                panic("a flag's default must parse");
            }
        }
    }
}

/* `*offset` becomes that of its field in the options. */
static const struct flag *find(const struct flag_group *groups, const char *name, size_t *offset)
{
    for (const struct flag_group *group = groups; group->flags != NULL; group++) {
        for (const struct flag *flag = group->flags; flag->name != NULL; flag++) {
            if (string_equal(name, flag->name) || string_equal(name, flag->alias)) {
                *offset = group->offset + flag->offset;
                return flag;
            }
        }
    }
    return NULL;
}

static const char *peek(const struct parser *parser)
{
    return parser->next < parser->arguments.count ? parser->arguments.items[parser->next] : NULL;
}

/* As typed, up to any "=". */
static const char *spelling_of(const struct parser *parser, const char *argument)
{
    return arena_string_sized(parser->arena, argument, strcspn(argument, "="));
}

static const struct flag *find_spelt(const struct flag_group *groups, const char *typed,
                                     size_t *offset)
{
    return typed[0] == '-' ? find(groups, typed + (typed[1] == '-' ? 2 : 1), offset) : NULL;
}

const struct flag *flags_find(const struct flag_group *groups, const char *typed)
{
    size_t offset = 0;
    return find_spelt(groups, typed, &offset);
}

/* Go would take a flag for the value, so that "--record $UNSET --dry-run" is no dry run. */
static const char *take_value(struct parser *parser)
{
    const char *value = peek(parser);
    if (value == NULL || flags_find(parser->groups, spelling_of(parser, value)) != NULL) {
        return NULL;
    }
    parser->next++;
    return value;
}

static bool parse_flag(struct parser *parser, const char *argument, struct error *error)
{
    const char *typed = spelling_of(parser, argument);
    size_t length = strlen(typed);
    const char *value = argument[length] == '=' ? argument + length + 1 : NULL;
    size_t offset = 0;
    const struct flag *flag = find_spelt(parser->groups, typed, &offset);
    if (flag == NULL && argument[1] != '-') { /* kubectl's "-ojson" */
        flag = find(parser->groups, arena_string_sized(parser->arena, argument + 1, 1), &offset);
        flag = flag != NULL && flag->type == FLAG_CHOICE ? flag : NULL;
        value = argument + 2;
    }
    if (flag == NULL) {
        return error_set(error, "unknown flag %s", typed);
    }
    if (value == NULL && !flag_takes_value(flag)) {
        /* Go would read "--yes false" as yes. Any other word is the next argument. */
        bool is_spelt_out =
            string_equal(peek(parser), "true") || string_equal(peek(parser), "false");
        value = is_spelt_out ? NULL : "true";
    }
    value = value != NULL ? value : take_value(parser);
    if (value == NULL) {
        return error_set(error, "%s needs a value", typed);
    }
    void *field = parser->options + offset;
    bool recurses = false;
    if (!assign(flag, value, flag->type == FLAG_RECURSIVE ? &recurses : field, parser->arena,
                error)) {
        return error_wrap(error, "%s", typed);
    }
    if (flag->type == FLAG_RECURSIVE) {
        parser->recursive = recurses ? field : NULL;
    }
    return true;
}

bool flags_parse(const struct flag_group *groups, struct string_list arguments, struct arena *arena,
                 void *options, struct string_list *operands, struct error *error)
{
    struct parser parser = {groups, arguments, 0, arena, options, NULL};
    assign_defaults(&parser);
    bool flags_ended = false;
    while (parser.next < arguments.count) {
        const char *argument = arguments.items[parser.next++];
        if (flags_ended || argument[0] != '-' || argument[1] == '\0') {
            *ARENA_APPEND(arena, operands) = argument;
        } else if (string_equal(argument, "--")) {
            flags_ended = true;
        } else if (!parse_flag(&parser, argument, error)) {
            return false;
        }
    }
    return parser.recursive == NULL || manifest_paths_expand(parser.recursive, arena, error);
}
