#include "cmd/cli/dispatch.h"

#include <string.h>

static bool is_flag(const char *argument, const char *name)
{
    return argument[0] == '-' && string_equal(argument + (argument[1] == '-' ? 2 : 1), name);
}

/* Returns the arguments that are left once every way of asking for help is taken out. */
static struct string_list take_help(struct string_list line, struct arena *arena, bool *wants_help)
{
    struct string_list rest = {0};
    bool flags_ended = false;
    *wants_help = line.count <= 1;
    for (size_t i = 1; i < line.count; i++) {
        const char *argument = line.items[i];
        flags_ended = flags_ended || string_equal(argument, "--");
        if (!flags_ended && (is_flag(argument, "help") || is_flag(argument, "h") ||
                             (i == 1 && string_equal(argument, "help")))) {
            *wants_help = true;
        } else {
            *ARENA_APPEND(arena, &rest) =
                i == 1 && is_flag(argument, "version") ? "version" : argument;
        }
    }
    return rest;
}

static bool parse_flags(const struct command *command, struct string_list arguments,
                        struct arena *arena, void **options, struct string_list *operands,
                        struct error *error)
{
    *options = arena_array(arena, 1, command->options_bytes + 1); /* Some commands have none. */
    return flags_parse(command->groups, arguments, arena, *options, operands, error);
}

/* Finds the command and removes its name. It may follow its own flags, as in kubectl. */
static const struct command *take_command(const struct command *const *commands,
                                          struct string_list *arguments, struct arena *arena)
{
    for (size_t i = 0; i < arguments->count; i++) {
        for (const struct command *const *command = commands; *command != NULL; command++) {
            struct string_list before = {arguments->items, i};
            struct string_list operands = {0};
            struct error ignored;
            void *options = NULL;
            if (string_equal(arguments->items[i], (*command)->name) &&
                parse_flags(*command, before, arena, &options, &operands, &ignored) &&
                operands.count == 0) {
                arguments->count--;
                memmove(arguments->items + i, arguments->items + i + 1,
                        (arguments->count - i) * sizeof *arguments->items);
                return *command;
            }
        }
    }
    return NULL;
}

static bool parse_arguments(struct string_list arguments, struct arena *arena,
                            struct dispatch *dispatch, struct error *error)
{
    const struct command *command = dispatch->command;
    struct string_list operands = {0};
    if (!parse_flags(command, arguments, arena, &dispatch->options, &operands, error)) {
        return false;
    }
    size_t expected = command->operand != NULL ? 1 : 0;
    if (expected > 0 && strstr(command->operand, "...") != NULL) {
        *(struct string_list *)((char *)dispatch->options + command->operands_offset) = operands;
        return true;
    }
    if (operands.count > expected) {
        return error_set(error, "unexpected argument \"%s\"", operands.items[expected]);
    }
    if (operands.count < expected && command->operand[0] != '[') {
        return error_set(error, "%s needs a %s", command->name, command->operand);
    }
    dispatch->operand = operands.count > 0 ? operands.items[0] : NULL;
    return true;
}

bool dispatch_parse(const struct command *const *commands, struct string_list line,
                    struct arena *arena, struct dispatch *dispatch, struct error *error)
{
    bool plugin = line.count > 0 && string_equal(basename(line.items[0]), "kubectl-warden");
    *dispatch = (struct dispatch){.program = plugin ? "kubectl warden" : "node-warden"};
    struct string_list arguments = take_help(line, arena, &dispatch->wants_help);
    dispatch->command = take_command(commands, &arguments, arena);
    if (dispatch->wants_help) {
        return true;
    }
    if (dispatch->command == NULL) {
        assert(arguments.count > 0);
        if (arguments.items[0][0] != '-') {
            return error_set(error, "unknown command \"%s\"; see \"%s --help\"", arguments.items[0],
                             dispatch->program);
        }
        /* At a workstation, a forgotten word must not start an operator. */
        if (plugin) {
            return error_set(error, "a command must come first; see \"%s --help\"",
                             dispatch->program);
        }
        dispatch->command = commands[0];
    }
    if (!parse_arguments(arguments, arena, dispatch, error)) {
        struct error cause = *error;
        return error_set(error, "%s; see \"%s %s --help\"", cause.message, dispatch->program,
                         dispatch->command->name);
    }
    return true;
}
