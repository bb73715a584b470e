#include "adapters/codec/file/manifest.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/codec/file/document.h"
#include "adapters/codec/json/tree.h"
#include "core/base/limits.h"
#include "core/base/random.h"

#define NODE(name) "apiVersion: v1\nkind: Node\nmetadata: {name: " name "}\n"
#define JSON_NODE(name) \
    "{\"apiVersion\": \"v1\", \"kind\": \"Node\",\n\"metadata\": {\"name\": \"" name "\"}}"
#define POLICY \
    "apiVersion: warden.scality.com/v1alpha1\nkind: NodeRemediationPolicy\nmetadata:\n  name: p\n"

static char folder[] = "/tmp/manifest-test-XXXXXX";
static const char *const FILES[] = {"f", "b.yaml", "a.json", "c.yml", "d.txt"};
static struct buffer result;

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

static void leave_folder(void)
{
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        (void)remove(FILES[i]);
    }
    (void)rmdir(folder);
    buffer_fini(&result);
}

TestSuite(manifest, .init = enter_folder, .fini = leave_folder);

static void save(const char *name, const char *bytes, size_t length)
{
    FILE *file = fopen(name, "we");
    cr_assert(file != NULL && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

static bool note(void *context, const struct manifest *manifest, struct error *error)
{
    (void)context, (void)error;
    const char *name = manifest->object != NULL ? manifest->object->name : "-";
    buffer_format(&result, "%s/%s@%zu ", manifest->kind,
                  manifest->node != NULL ? manifest->node->name : name, manifest->line);
    return true;
}

/* The objects read, or the error. */
static const char *read_path(const char *path)
{
    buffer_truncate(&result, 0);
    struct error error;
    if (!manifest_read(path, (struct manifest_sink){.accept = note}, &error)) {
        buffer_truncate(&result, 0);
        buffer_append_string(&result, error.message);
    }
    return buffer_string(&result);
}

static const char *read_text(const char *text)
{
    save("f", text, strlen(text));
    return read_path("f");
}

/* The document as JSON, or the error. */
static const char *convert(const char *text)
{
    save("f", text, strlen(text));
    buffer_truncate(&result, 0);
    json_auto_t *tree = NULL;
    struct error error;
    if (document_load("f", &tree, &error)) {
        json_print(&result, tree);
    } else {
        buffer_append_string(&result, error.message);
    }
    return buffer_string(&result);
}

struct example {
    const char *text;
    const char *expected;
};

static void expect_all(const char *(*read)(const char *text), const struct example *examples)
{
    for (const struct example *example = examples; example->text != NULL; example++) {
        const char *actual = read(example->text);
        cr_expect_str_eq(actual, example->expected, "%s\ngave: %s\n not: %s", example->text, actual,
                         example->expected);
    }
}

static void repeat(struct buffer *text, const char *piece, size_t times)
{
    for (size_t i = 0; i < times; i++) {
        buffer_append_string(text, piece);
    }
}

/* The expected values are what kubectl prints. */
Test(manifest, scalars_and_merges_mean_what_they_do_to_kubectl)
{
    expect_all(convert,
               (const struct example[]){
                   {"[y, N, on, Off, oN, 'yes', ~, Null]",
                    "[true,false,true,false,\"oN\",\"yes\",null,null]"},
                   {"[0x1F, 0o17, 017, 1_000, -0b11, +1]", "[31,15,15,1000,-3,1]"},
                   {"[089, 1e3, -.5]", "[89.0,1000.0,-0.5]"},
                   {"[1:30, 2001-01-01, 0x, _1, 1e999, 60s, 1.2.3]",
                    "[\"1:30\",\"2001-01-01\",\"0x\",\"_1\",\"1e999\",\"60s\",\"1.2.3\"]"},
                   {"[!!str 1, !!int '2', !foo 3]", "[\"1\",2,\"3\"]"},
                   {"{1: a, on: b, 1.50: c}", "{\"1\":\"a\",\"true\":\"b\",\"1.5\":\"c\"}"},
                   {"[&a {p: 1}, &b {p: 2, q: 2}, {<<: [*a, *b], q: 5}]",
                    "[{\"p\":1},{\"p\":2,\"q\":2},{\"p\":1,\"q\":5}]"},
                   {"[&a {p: 1}, {p: 5, <<: *a}]", "[{\"p\":1},{\"p\":1}]"},
                   {"kind: A\na: {b: 1}\nkind: A\na: {c: 2}", "{\"kind\":\"A\",\"a\":{\"c\":2}}"},
                   {"{\"a\": 1,\n\"a\": 2}", "{\"a\":2}"},
                   {"'<<': 1", "{\"<<\":1}"},
                   {"# nothing\n", "{}"},
                   {"a: caf\xE9", "{\"a\":\"caf\xEF\xBF\xBD\"}"},
                   {"{\"a\": \"\\ud83d\\ude00\", \"items\": [1]}",
                    "{\"a\":\"\xF0\x9F\x98\x80\",\"items\":[1]}"},
                   {"{\"a\": 1, b: 2,}", "{\"a\":1,\"b\":2}"},
                   {0},
               });
}

Test(manifest, broken_syntax_is_refused_with_its_line)
{
    expect_all(
        convert,
        (const struct example[]){
            {"kind: A\nb: 2\nkind: B\n", "f:3: \"kind\" is given twice (is a --- missing?)"},
            {"items: []\nitems: []", "f:2: \"items\" is given twice (is a --- missing?)"},
            {"a:\n\tb: 1\n", "f:2: invalid YAML: a tab cannot indent; use spaces"},
            {"a: 1\nb: \x01\n", "f:2: invalid YAML: control characters are not allowed"},
            {"a: 1\nb: c: d\n",
             "f:2: invalid YAML: mapping values are not allowed in this context"},
            {"```yaml\n", "f:1: invalid YAML: nothing can start with ` (is this Markdown?)"},
            {"a:\u00A01\nb: 2\n", "f:2: invalid YAML: line 1 has a no-break space after a colon"},
            {"a: &a [*a]", "f:1: *a has no finished &a before it"},
            {"a: &a 1\n---\nb: *a", "f:3: *a has no finished &a before it"},
            {"<<: 1", "f:1: \"<<\" needs a map or a list of maps"},
            {"a: {{ .b }}", "f:1: a key must be a string or a number (is this a template?)"},
            {"{\"a\": 1\n\"secret\": 2}", "f:2: invalid JSON: '}' expected"},
            {"{\"kind\": 1,\n\"kind\": 2}", "f:2: invalid JSON: duplicate object key"},
            {"\n{\"a\": [1,\n", "f:2: invalid JSON: the file ends inside this object"},
            {0},
        });
}

Test(manifest, every_shape_of_file_gives_its_objects)
{
    expect_all(
        read_text,
        (const struct example[]){
            {"", ""},
            {"---\n" NODE("a") "---\n# none\n---\n" NODE("b") "...\n", "Node/a@2 Node/b@8 "},
            {"\xEF\xBB\xBF" NODE("a") "\xEF\xBB\xBF---\r\n" NODE("b"), "Node/a@1 Node/b@5 "},
            {"{apiVersion: v1, kind: Node, metadata: {name: a}}", "Node/a@1 "},
            {JSON_NODE("a") JSON_NODE("b") "\n---\n" NODE("c"), "Node/a@1 Node/b@2 Node/c@5 "},
            {"{\"items\": [" JSON_NODE("a") ",\n" JSON_NODE("b") "], \"kind\": \"List\"}",
             "Node/a@1 Node/b@3 "},
            {"[" JSON_NODE("a") "]", "Node/a@1 "},
            {"kind: List\nitems:\n- {kind: List, items: [" JSON_NODE("a") "]}", "Node/a@3 "},
            {"apiVersion: v1\nkind: NodeList\nitems:\n- metadata: {name: a}", "Node/a@4 "},
            {"apiVersion: v1\nitems:\n- metadata: {name: a}\nkind: NodeList", "Node/a@3 "},
            {"{\"items\": [{\"metadata\": {\"name\": \"a\"}}], \"kind\": \"NodeList\", "
             "\"apiVersion\": \"v1\"}",
             "Node/a@1 "},
            {"apiVersion: v1\nkind: NodeList\nitems: null", ""},
            {"items:\n- &a " JSON_NODE("a") "\n- {<<: *a, metadata: {name: b}}",
             "Node/a@2 Node/b@4 "},
            {"apiVersion: longhorn.io/v1beta2\nkind: Node", "Node/-@1 "},
            {"apiVersion: warden.scality.com/v1alpha1\nkind: NodeRepair", "NodeRepair/-@1 "},
            {0},
        });
}

Test(manifest, a_faulty_object_is_refused_with_its_line_and_field)
{
    expect_all(
        read_text,
        (const struct example[]){
            {"hello", "f:1: not a Kubernetes object, which is a map with apiVersion and kind"},
            {"// note\n{}", "f:1: not a Kubernetes object: neither JSON nor YAML has // comments"},
            {"apiVersion: v1\nmetadata: {}", "f:1: kind: is required"},
            {"kind:\u00A0Node",
             "f:1: not a Kubernetes object: it has no-break spaces, as pasted text may"},
            {"apiVersion: v1\nkind: node", "f:2: kind: must be spelt Node"},
            {"apiVersion: v1\nkind: Node.", "f:2: kind: v1 has no \"Node.\""},
            {"apiVersion: warden.scality.io/v1alpha1\nkind: NodeRemediationBudget",
             "f:1: apiVersion: must be warden.scality.com/v1alpha1 for a NodeRemediationBudget"},
            {"apiVersion: config.snappcloud.io/v1alpha1\nkind: NodeConfig # caf\xE9\n"
             "metadata: {name: c}\nspec: {merge: {annotations: {a: caf\xE9}}}",
             "f:4: spec: has text that is not UTF-8; save the file as UTF-8"},
            {"kind: Node\napiVersion: v2", "f:2: apiVersion: must be v1 for a Node"},
            {"apiVersion: warden.scality.com/v1alpha1\nkind: Policy",
             "f:2: kind: warden.scality.com/v1alpha1 has no \"Policy\""},
            {POLICY "spec:\n  condition: {type: X}\n  debounce:\n    entre: 5s\n",
             "f:8: spec.debounce.entre: unknown field (known here: enter, exit, startup, flap)"},
            {POLICY "spec:\n  condition: {type: X}\n", "f:5: spec.remediations: is required"},
            {NODE("a") "status:\n  conditions:\n  - type: A\n  - type: B\n    status: True\n",
             "f:8: status.conditions[1].status: must be a string, not a boolean (put it in "
             "quotes)"},
            {"apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n  labels:\n    a: b\n    a.b: 1\n",
             "f:7: metadata.labels.a.b: must be a string, not a whole number (put it in quotes)"},
            {"{\"items\": [" JSON_NODE("a") ",\n{\"apiVersion\": \"v1\", \"kind\": \"Node\",\n"
                                            "\"metadata\": {\"name\": \"b\"},\n\"spec\": 1}]}",
             "f:5: spec: must be a map, not a whole number"},
            {"{\"items\": [" JSON_NODE("a") "\n" JSON_NODE("b") "]}",
             "f:3: invalid JSON: items must be objects, with commas between"},
            {0},
        });
}

#define BUDGET "apiVersion: warden.scality.com/v1alpha1\nkind: NodeRemediationBudget\n"

Test(manifest, a_repeated_key_is_refused_only_where_it_makes_one_of_our_objects_ambiguous)
{
    expect_all(
        read_text,
        (const struct example[]){
            {"apiVersion: v1\nkind: ConfigMap\ndata: {a: b, a: c}\n---\n" BUDGET
             "metadata: {name: b}",
             "ConfigMap/-@1 NodeRemediationBudget/b@5 "},
            {NODE("a, name: b"), "Node/b@1 "},
            {BUDGET "metadata: {name: b, name: b}", "NodeRemediationBudget/b@1 "},
            {BUDGET "metadata: {name: a}\n" BUDGET "metadata: {name: b}",
             "f:1: \"metadata\" is given again on line 6, with another value"},
            {"{\"items\": [{\"apiVersion\": \"warden.scality.com/v1alpha1\",\n\"kind\": "
             "\"NodeRemediationBudget\", \"metadata\": {\"name\": \"a\", \"name\": \"b\"}}]}",
             "f:1: \"name\" is given again on line 2, with another value"},
            {0},
        });
}

Test(manifest, utf16_of_either_order_is_read)
{
    const uint16_t text[] = u"\uFEFF{\"apiVersion\": \"v1\", \"kind\": \"Node\",\r\n"
                            u"\"metadata\": {\"name\": \"\u00E9\u20AC\U0001F600\"}}\r\n";
    for (size_t high = 0; high < 2; high++) {
        uint8_t bytes[sizeof text];
        for (size_t i = 0; i < COUNT_OF(text); i++) {
            bytes[2 * i + high] = (uint8_t)(text[i] >> 8U);
            bytes[2 * i + 1 - high] = (uint8_t)text[i];
        }
        save("f", (const char *)bytes, sizeof bytes - 2);
        cr_expect_str_eq(read_path("f"), "Node/\u00E9\u20AC\U0001F600@1 ");
        save("f", (const char *)bytes + 2, sizeof bytes - 4);
        cr_expect_str_eq(read_path("f"), "f: not UTF-8 text, nor UTF-16 with a byte-order mark");
    }
}

Test(manifest, no_character_is_cut_between_blocks)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_string(&text, "[\"");
    repeat(&text, "\u20AC\U0001F600", 4000);
    buffer_append_string(&text, "\"]");
    cr_expect(string_equal(convert(text.bytes), text.bytes));
}

Test(manifest, a_folder_is_read_in_order_of_name)
{
    cr_expect_str_eq(read_path("."), ".: holds no .yaml, .yml or .json file");
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        char text[128];
        save(FILES[i], text, (size_t)snprintf(text, sizeof text, NODE("%s"), FILES[i]));
    }
    cr_expect_str_eq(read_path("."), "Node/a.json@1 Node/b.yaml@1 Node/c.yml@1 ");
    cr_expect_str_eq(read_path("gone"), "gone: No such file or directory");
}

Test(manifest, nesting_has_a_limit_that_aliases_do_not_evade)
{
    CLEANUP(buffer_fini) struct buffer deep = {0};
    repeat(&deep, "[", LIMIT_NESTING - 1);
    repeat(&deep, "]", LIMIT_NESTING - 1);
    CLEANUP(arena_fini) struct arena arena = {0};
    cr_expect_eq(convert(arena_format(&arena, "a: &a %s\nb: *a", deep.bytes))[0], '{');
    cr_expect_str_eq(convert(arena_format(&arena, "a: &a %s\nb: [*a]", deep.bytes)),
                     "f:2: nested deeper than 64 levels");
    cr_expect_str_eq(convert(arena_format(&arena, "a: [%s]", deep.bytes)),
                     "f:1: nested deeper than 64 levels");
    cr_expect_str_eq(convert(arena_format(&arena, "{\"a\": [%s]}", deep.bytes)),
                     "f:1: the JSON is nested deeper than 64 levels");
}

Test(manifest, aliases_cannot_expand_without_bound)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_string(&text, "\nx: [&a0 ");
    repeat(&text, "lol", 2500);
    for (int i = 1; i < 9; i++) {
        buffer_format(&text, ", &a%d [*a%d, *a%d]", i, i - 1, i - 1);
    }
    buffer_append_string(&text, "]\nitems:\n");
    size_t preamble = text.length;
    buffer_append_string(&text, "- [*a8, *a8, *a8, *a8, *a8]\n");
    cr_expect_str_eq(read_text(text.bytes),
                     "f:4: the object is larger than 8 MiB once its aliases are expanded");
    buffer_truncate(&text, preamble);
    repeat(&text, "- {apiVersion: v1, kind: X, x: *a8}\n", 10);
    cr_expect_not_null(strstr(read_text(text.bytes), "aliases expand the file more than"));
}

Test(manifest, the_size_limit_is_on_an_object_and_not_on_a_list)
{
    const char *const forms[][2] = {{"items: [", "]"}, {"{\"items\": [", "]}"}};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        CLEANUP(buffer_fini) struct buffer text = {0};
        for (size_t items = 1; items <= 2; items++) {
            buffer_truncate(&text, 0);
            buffer_append_string(&text, forms[form][0]);
            for (size_t i = 0; i < items; i++) {
                buffer_append_string(&text, "{\"apiVersion\": \"v1\", \"kind\": \"X\", \"x\": \"");
                repeat(&text, "0123456789abcdef", LIMIT_OBJECT_BYTES / 16 / items + 1);
                buffer_append_string(&text, i + 1 < items ? "\"}," : "\"}");
            }
            buffer_append_string(&text, forms[form][1]);
            cr_expect_not_null(
                strstr(read_text(text.bytes), items == 1 ? "larger than 8 MiB" : "X/-@1 X/-@1 "));
        }
    }
}

Test(manifest, a_damaged_file_is_read_or_refused_with_a_line)
{
    const char *const samples[] = {
        POLICY
        "spec:\n  condition: &c {type: X, statuses: [Unknown]}\n  nodeSelector:\n"
        "    matchLabels: {<<: {a: b}}\n  remediations: {taint: {key: k, effect: NoExecute}}\n"
        "---\napiVersion: v1\nitems:\n- metadata: &m {name: a}\n- metadata: *m\nkind: NodeList",
        "{\"items\": [" JSON_NODE(
            "a") ", {\"metadata\": {\"name\": \"b\"}}], \"kind\": \"NodeList\","
                 "\"apiVersion\": \"v1\"}\n" JSON_NODE("c"),
    };
    const char damage[] = "{}[]\",:&*<-!?|#\\\n \t0\xC3";
    struct random random = {1};
    size_t refusals = 0;
    for (size_t round = 0; round < 2000; round++) {
        char *text = string_copy(samples[round % COUNT_OF(samples)]);
        for (uint64_t left = random_below(&random, 4); left > 0; left--) {
            text[random_below(&random, strlen(text))] =
                damage[random_below(&random, strlen(damage))];
        }
        const char *outcome = read_text(text);
        bool refused = string_starts_with(outcome, "f:");
        cr_assert(!refused || (outcome[2] >= '1' && outcome[2] <= '9'), "%s\n%s", text, outcome);
        refusals += refused ? 1 : 0;
        free(text);
    }
    cr_expect(refusals > 500 && refusals < 1600, "%zu", refusals);
}
