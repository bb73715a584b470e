/* {"selector": ..., "labels": ..., "patterns": [...], "name": ...}: what chooses nodes and
 * namespaces. The syntax of keys and values is held against the API's regular expressions. */
#include <regex.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/schema.h"
#include "core/model/name_pattern.h"
#include "core/model/selector.h"
#include "core/model/syntax.h"
#include "test/fuzz/target.h"

#define NAME "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?"
#define DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"

struct match_case {
    struct selector selector;
    struct string_map labels;
    struct string_list patterns;
    const char *name;
};

#define AT(member) .offset = offsetof(struct match_case, member)

static const struct field MATCH_CASE[] = {
    {"selector", &FIELD_OBJECT, AT(selector), .fields = SELECTOR_FIELDS},
    {"labels", &FIELD_STRING_MAP, AT(labels)},
    {"patterns", &FIELD_STRINGS, AT(patterns)},
    {"name", &FIELD_STRING, AT(name)},
    {0},
};

static void check_syntax(const char *text)
{
    static regex_t key;
    static regex_t value;
    static bool compiled;
    if (!compiled) {
        compiled = regcomp(&key, "^(" DNS_LABEL "(\\." DNS_LABEL ")*/)?" NAME "$",
                           REG_EXTENDED | REG_NOSUB) == 0 &&
                   regcomp(&value, "^(" NAME ")?$", REG_EXTENDED | REG_NOSUB) == 0;
    }
    const char *slash = strchr(text, '/');
    bool fits = slash != NULL ? slash - text <= 253 && strlen(slash + 1) <= 63 : strlen(text) <= 63;
    struct error error;
    assert(syntax_check_qualified_name(text, &error) ==
           (fits && regexec(&key, text, 0, NULL, 0) == 0));
    assert(syntax_check_label_value(text, &error) ==
           (fits && regexec(&value, text, 0, NULL, 0) == 0));
}

/* Of a requirement and its opposite exactly one holds, and a selector is all of its parts. */
static void check_selector(const struct selector *selector, struct labels labels)
{
    static const char *const OPERATORS[] = {"In", "NotIn", "Exists", "DoesNotExist"};
    bool all = selector_matches(&(struct selector){.labels = selector->labels}, labels);
    for (size_t i = 0; i < selector->expressions.count; i++) {
        struct requirement requirement = selector->expressions.items[i];
        struct selector alone = {.expressions = {&requirement, 1}};
        bool holds = selector_matches(&alone, labels);
        size_t at = 0;
        while (!string_equal(requirement.operator, OPERATORS[at])) {
            assert(++at < COUNT_OF(OPERATORS));
        }
        requirement.operator= OPERATORS[at ^ 1U];
        assert(selector_matches(&alone, labels) != holds);
        all = all && holds;
    }
    assert(selector_matches(selector, labels) == all);
}

/* A list matches if one of its patterns does, and a plain word matches only itself. */
static void check_patterns(struct string_list sources, const char *name, struct arena *arena)
{
    struct name_patterns patterns;
    struct error error;
    if (!name_patterns_compile(arena, sources, &patterns, &error)) {
        assert(patterns.count == 0);
        return;
    }
    bool any = false;
    for (size_t i = 0; i < sources.count; i++) {
        struct name_patterns one;
        const char *source = sources.items[i];
        require_success(
            name_patterns_compile(arena, (struct string_list){&source, 1}, &one, &error), &error);
        bool matches = name_patterns_match(one, name) == NAME_MATCH_YES;
        bool plain = source[strspn(source, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0';
        assert(!plain || matches == string_equal(source, name));
        any = any || matches;
    }
    assert((name_patterns_match(patterns, name) == NAME_MATCH_YES) == any);
}

void fuzz_selectors(struct sample sample)
{
    json_auto_t *json = NULL;
    struct match_case given = {0};
    struct error error;
    if (!json_parse(sample.bytes.bytes, sample.bytes.length, &json, &error) ||
        !schema_read(MATCH_CASE, json, "", SCHEMA_STRICT, sample.arena, &given, &error)) {
        return;
    }
    for (size_t i = 0; i < given.labels.count; i++) {
        check_syntax(given.labels.items[i].key);
        check_syntax(given.labels.items[i].value);
    }
    require_utf8(selector_describe(sample.arena, &given.selector));
    if (selector_check(&given.selector, &error)) {
        check_selector(&given.selector, labels_of(given.labels));
    }
    check_patterns(given.patterns, given.name, sample.arena);
}
