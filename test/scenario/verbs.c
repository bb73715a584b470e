#include "test/scenario/verbs.h"

#include <ctype.h>
#include <string.h>

struct string_list words_split(struct arena *arena, const char *text, const char *separators)
{
    struct string_list words = {0};
    for (text += strspn(text, separators); *text != '\0'; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        *ARENA_APPEND(arena, &words) = arena_string_sized(arena, text, length);
        text += length;
    }
    return words;
}

const char *words_join(struct arena *arena, struct string_list words, const char *separator)
{
    const char *text = "";
    for (size_t i = 0; i < words.count; i++) {
        text = arena_format(arena, "%s%s%s", text, i > 0 ? separator : "", words.items[i]);
    }
    return text;
}

struct string_list words_after(struct string_list words, size_t count)
{
    return (struct string_list){words.items + count, words.count - count};
}

/* Where the digits that end the first `length` characters begin. */
static size_t stem_length(const char *name, size_t length)
{
    while (length > 0 && isdigit((unsigned char)name[length - 1])) {
        length--;
    }
    return length;
}

static const char *renumber(struct arena *arena, const char *name, size_t length, long step)
{
    size_t stem = stem_length(name, length);
    return arena_format(arena, "%.*s%0*ld", (int)stem, name, (int)(length - stem),
                        strtol(name + stem, NULL, 10) + step);
}

struct string_list names_expand(struct arena *arena, const char *names)
{
    struct string_list parts = words_split(arena, names, ",");
    struct string_list expanded = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        const char *dots = strstr(part, "..");
        if (dots == NULL) {
            *ARENA_APPEND(arena, &expanded) = part;
            continue;
        }
        size_t length = (size_t)(dots - part);
        long steps =
            strtol(dots + 2, NULL, 10) - strtol(part + stem_length(part, length), NULL, 10);
        for (long step = 0; step <= steps; step++) {
            *ARENA_APPEND(arena, &expanded) = renumber(arena, part, length, step);
        }
    }
    return expanded;
}

const char *names_fold(struct arena *arena, struct string_list names)
{
    struct string_list parts = {0};
    for (size_t first = 0, last = 0; first < names.count; first = ++last) {
        const char *name = names.items[first];
        while (last + 1 < names.count &&
               string_equal(names.items[last + 1],
                            renumber(arena, name, strlen(name), (long)(last + 1 - first)))) {
            last++;
        }
        const char *end = names.items[last] + stem_length(name, strlen(name));
        *ARENA_APPEND(arena, &parts) =
            last > first ? arena_format(arena, "%s..%s", name, end) : name;
    }
    return names.count > 0 ? words_join(arena, parts, ",") : "none";
}

static bool edit_each(struct scenario_env *env, const struct scenario_verb *verb,
                      struct string_list words, struct error *error)
{
    struct string_list names = names_expand(&env->arena, words.items[0]);
    for (size_t i = 0; i < names.count; i++) {
        const struct node *found = memory_cluster_node(env->simulation.cluster, names.items[i]);
        if (found == NULL) {
            return error_set(error, "there is no node %s", names.items[i]);
        }
        struct node node = *found;
        if (!verb->edit(env, &node, words_after(words, 1), error)) {
            return false;
        }
        memory_cluster_put_node(env->simulation.cluster, &node);
    }
    return true;
}

static bool run_command(struct scenario_env *env, struct string_list words, struct error *error)
{
    static const struct scenario_verb *const TABLES[] = {
        NODE_VERBS, OBJECT_VERBS, FAKE_OBJECTS_VERBS, WORKLOAD_VERBS, OPERATOR_VERBS};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const struct scenario_verb *verb = TABLES[i]; verb->name != NULL; verb++) {
            if (!string_equal(verb->name, words.items[0])) {
                continue;
            }
            if (words.count <= verb->words_min) {
                return error_set(error, "usage: %s %s", verb->name, verb->usage);
            }
            return verb->edit != NULL ? edit_each(env, verb, words_after(words, 1), error)
                                      : verb->run(env, words_after(words, 1), error);
        }
    }
    return error_set(error, "there is no command \"%s\"", words.items[0]);
}

bool verbs_run(struct scenario_env *env, const char *line, struct error *error)
{
    struct string_list commands = words_split(&env->arena, line, ";");
    for (size_t i = 0; i < commands.count; i++) {
        struct string_list words = words_split(&env->arena, commands.items[i], " \n");
        if (words.count > 0 && !run_command(env, words, error)) {
            return false;
        }
    }
    return true;
}
