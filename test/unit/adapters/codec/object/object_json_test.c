#include "adapters/codec/object/object_json.h"

#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/status_json.h"
#include "core/base/instant.h"

#define TAINT "'remediations': {'taint': {'key': 'a/b', 'effect': 'NoExecute'}}"
#define SPEC(members) "{'metadata': {'name': 'p'}, 'spec': {" members "}}"
#define POLICY(members) SPEC("'condition': {'type': 'X'}, " TAINT members)

/* JSON with single quotes, which C leaves readable. */
static json_t *parse(const char *text)
{
    char *bytes = string_copy(text);
    for (char *quote = strchr(bytes, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    json_t *json = NULL;
    struct error error;
    cr_assert(json_parse(bytes, strlen(bytes), &json, &error), "%s: %s", text, error.message);
    free(bytes);
    return json;
}

static struct object *decode(enum kind kind, enum schema_mode mode, const char *text)
{
    json_auto_t *json = parse(text);
    struct object *object = NULL;
    struct error error;
    cr_assert(object_from_json(kind, json, mode, &object, &error), "%s", error.message);
    return object;
}

static void expect_json(json_t *actual, const char *text)
{
    json_auto_t *expected = parse(text);
    CLEANUP(buffer_fini) struct buffer printed = {0};
    json_print(&printed, actual);
    cr_expect(json_equal(actual, expected), "got %s\nnot %s", printed.bytes, text);
    json_decref(actual);
}

static json_t *without_type(json_t *json)
{
    cr_expect(json_object_del(json, "apiVersion") == 0 && json_object_del(json, "kind") == 0);
    return json;
}

Test(object_json, a_bare_policy_gets_the_defaults)
{
    struct object *object = decode(KIND_POLICY, SCHEMA_STRICT, POLICY(", 'debounce': null"));
    const struct policy *policy = object->spec.policy;
    cr_expect_eq(policy->condition.triggers, condition_status_bit(CONDITION_TRUE));
    cr_expect_eq(policy->debounce.enter_ms, 60000);
    cr_expect_eq(policy->debounce.exit_ms, 30000);
    cr_expect_eq(policy->debounce.flap_count, 0);
    cr_expect_eq(policy->guard.max_percent, POLICY_ABSENT);
    cr_expect_eq(policy->guard.always_allow, POLICY_ABSENT);
    cr_expect_str_eq(policy->guard.topology_key, "");
    cr_expect_str_eq(policy->taint.value, "");
    cr_expect_eq(policy->taint.added_ms, TIME_UNSET);
    cr_expect_eq(object->created_ms, TIME_UNSET);
    cr_expect_null(object->problem);
    object_release(object);
}

Test(object_json, statuses_replace_status_and_the_time_of_a_taint_is_dropped)
{
    struct object *object = decode(
        KIND_POLICY, SCHEMA_STRICT,
        SPEC("'condition': {'type': 'X', 'status': 'True', 'statuses': ['False', 'Unknown']},"
             "'remediations': {'taint': {'key': 'k', 'effect': 'NoSchedule',"
             "'timeAdded': '2026-01-01T00:00:00Z'}}"));
    cr_expect_eq(object->spec.policy->condition.triggers,
                 condition_status_bit(CONDITION_FALSE) | condition_status_bit(CONDITION_UNKNOWN));
    cr_expect_eq(object->spec.policy->taint.added_ms, TIME_UNSET);
    object_release(object);
}

Test(object_json, a_budget_has_one_entry_by_default_and_takes_a_number)
{
    const char *const examples[][2] = {
        {"{'metadata': {'name': 'b'}}", "10%"},
        {SPEC("'budgets': [{'nodes': 3}]"), "3"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct object *object = decode(KIND_BUDGET, SCHEMA_STRICT, examples[i][0]);
        cr_assert_eq(object->spec.budget->entries.count, 1);
        cr_expect_str_eq(object->spec.budget->entries.items[0].nodes, examples[i][1]);
        object_release(object);
    }
}

Test(object_json, what_is_read_is_written_back)
{
    const struct {
        enum kind kind;
        const char *text;
    } examples[] = {
        {KIND_POLICY, POLICY("")},
        {KIND_POLICY, SPEC("'condition': {'type': 'X', 'status': 'False'}," TAINT)},
        {KIND_POLICY, POLICY(", 'debounce': {'enter': '999999h999999h1h'}")},
        {KIND_POLICY,
         "{'metadata': {'name': 'p', 'uid': 'u', 'resourceVersion': '7', 'generation': 2,"
         "'creationTimestamp': '2026-01-01T00:00:00Z', 'finalizers': ['a/b'],"
         "'deletionTimestamp': '1970-01-01T00:00:00Z'}, 'problem': 'lost',"
         "'spec': {'nodeSelector': {'matchLabels': {'a': 'b'}, 'matchExpressions': [{'key': 'k',"
         "'operator': 'In', 'values': ['v']}]}, 'condition': {'type': 'X', 'statuses': ['Unknown',"
         "'False']}, 'debounce': {'enter': '0s', 'exit': '1m0.5s', 'flap': {'count': 3, 'window':"
         "'0s'}}, 'guard': {'maxAffectedPercent': 0, 'alwaysAllowNodes': 0, 'topologyKey': 'z'},"
         "'priority': 5, 'paused': true," TAINT "}, 'status': {'heldCount': 0, 'heldNodes': [],"
         "'listsTruncated': true, 'conditions': [{'type': 'T', 'status': 'True', 'reason': 'R',"
         "'message': '', 'observedGeneration': 2, 'lastTransitionTime': "
         "'2026-01-01T00:00:00Z'}]}}"},
        {KIND_BUDGET, SPEC("'budgets': [{'nodes': '0', 'schedule': '@daily', 'duration': '8h'}]")},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct object *object = decode(examples[i].kind, SCHEMA_LENIENT, examples[i].text);
        expect_json(without_type(object_to_json(object)), examples[i].text);
        object_release(object);
    }
}

Test(object_json, a_fault_fails_a_file_and_is_the_problem_of_what_the_cluster_sent)
{
    const char *const examples[][2] = {
        {POLICY(", 'priority': 101"), "spec.priority: must be from 0 to 100, not 101"},
        {POLICY(", 'priority': 1.5"), "spec.priority: must be a whole number, not a fraction"},
        {POLICY(", 'paused': 'true'"), "spec.paused: must be a boolean, not a string"},
        {POLICY(", 'debounce': {'exit': 30}"), "spec.debounce.exit: needs a unit, as in 30s"},
        {POLICY(", 'debounce': {'exit': '-1s'}"), "spec.debounce.exit: \"-1s\" is not a duration"},
        {POLICY(", 'debounce': {'flap': {'count': 3}}"), "spec.debounce.flap.window: is required"},
        {POLICY(", 'nodeSelector': []"), "spec.nodeSelector: must be a map, not a list"},
        {POLICY(", 'later': 1"), "spec.later: unknown field"},
        {POLICY(", 'guard': {'later': 1}"), "spec.guard.later: unknown field"},
        {SPEC("'conditon': {}," TAINT), "spec.conditon: unknown field"},
        {SPEC("'condition': {}," TAINT), "spec.condition.type: is required"},
        {SPEC("'condition': {'type': 'X', 'statuses': ['True', 'true']}," TAINT),
         "spec.condition.statuses[1]: \"true\" is not True, False or Unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        json_auto_t *json = parse(examples[i][0]);
        struct object *object = NULL;
        struct error error;
        cr_assert_not(object_from_json(KIND_POLICY, json, SCHEMA_STRICT, &object, &error));
        cr_expect(string_starts_with(error.message, examples[i][1]), "%s", error.message);

        object = decode(KIND_POLICY, SCHEMA_LENIENT, examples[i][0]);
        cr_expect_str_eq(object->problem, error.message);
        cr_expect_str_eq(object->spec.policy->taint.key, "a/b", "its taint can still be removed");
        object_release(object);
    }
}

Test(object_json, only_files_are_held_to_known_metadata)
{
    const char *text =
        "{'metadata': {'name': 'p', 'later': 1}, 'spec': {'condition': {'type': 'X'}," TAINT "}}";
    json_auto_t *json = parse(text);
    struct object *object = NULL;
    struct error error;
    cr_assert_not(object_from_json(KIND_POLICY, json, SCHEMA_STRICT, &object, &error));
    cr_expect_not_null(strstr(error.message, "metadata.later: unknown field"));
    object = decode(KIND_POLICY, SCHEMA_LENIENT, text);
    cr_expect_null(object->problem);
    object_release(object);
}

Test(object_json, an_unknown_field_in_a_match_is_not_hidden_by_another)
{
    struct object *object =
        decode(KIND_PLACEMENT, SCHEMA_LENIENT, SPEC("'later': 1, 'match': {'later': 1}"));
    cr_expect(object->spec.placement->matches_nothing, "%s", object->problem);
    object_release(object);
}

Test(object_json, a_status_keeps_what_has_a_known_shape)
{
    json_auto_t *json = parse("{'aCount': 2, 'aNodes': ['x'], 'text': 'x', 'maps': [{}],"
                              "'conditions': [7, {'type': 'T', 'status': 'False'}]}");
    CLEANUP(arena_fini) struct arena arena = {0};
    struct status status = status_from_json(json, &arena);
    expect_json(status_to_json(&status), "{'aCount': 2, 'aNodes': ['x'], 'conditions': ["
                                         "{'type': 'T', 'status': 'False', 'message': ''}]}");
}

Test(object_json, a_node_is_reduced_to_its_projection)
{
    json_auto_t *json =
        parse("{'metadata': {'name': 'n', 'labels': {'b': null, 'a': 'x'}, 'annotations': null},"
              "'spec': {'podCIDR': 'x', 'taints': [{'key': 'k', 'effect': 'Later', 'timeAdded':"
              "'2026-01-01T01:00:00+01:00'}]}, 'status': {'conditions': [{'type': 'Ready\\u0000',"
              "'status': 'True', 'lastTransitionTime': null, 'lastProbeTime': 5}]}}");
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node node;
    struct error error;
    cr_assert(node_from_json(json, &arena, &node, &error), "%s", error.message);
    cr_expect_str_eq(node.labels.pairs.items[0].key, "a");
    cr_expect_null(node_condition(&node, "Ready"), "a NUL does not cut a name short");
    expect_json(without_type(node_to_json(&node)),
                "{'metadata': {'name': 'n', 'labels': {'a': 'x', 'b': ''}}, 'spec': {'taints': [{"
                "'key': 'k', 'effect': 'Later', 'timeAdded': '2026-01-01T00:00:00Z'}]}, 'status': {"
                "'conditions': [{'type': 'Ready\\ufffd', 'status': 'True'}]}}");
}

Test(object_json, a_stored_node_is_written_with_its_host_name)
{
    struct node node = {"n",
                        "",
                        "",
                        "",
                        .labels = {{&(struct pair){LABEL_HOSTNAME, NULL}, 1}, "h"},
                        .created_ms = TIME_UNSET};
    expect_json(without_type(node_to_json(&node)),
                "{'metadata': {'name': 'n', 'labels': {'kubernetes.io/hostname': 'h'}}}");
}

Test(node_json, a_repeated_condition_type_is_written_with_each_reason_once)
{
    json_auto_t *json = parse("{'metadata': {'name': 'n'}, 'status': {'conditions': ["
                              "{'type': 'A'}, {'type': 'B', 'reason': 'b'},"
                              "{'type': 'A', 'reason': 'a'}, {'type': 'A', 'reason': 'c'}]}}");
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node node;
    struct node again;
    struct error error;
    cr_assert(node_from_json(json, &arena, &node, &error), "%s", error.message);
    json_auto_t *written = node_to_json(&node);
    cr_assert(node_from_json(written, &arena, &again, &error), "%s", error.message);
    cr_assert(node_equal(&node, &again));
}
