/* What users do with objects of our kinds. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "adapters/codec/file/manifest_stream.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/object_json.h"
#include "test/scenario/verbs.h"
#include "test/support/cluster_driver.h"

/* Any ending of a kind's name will do, such as "policy". The first kind that has it is meant. */
static bool parse_kind(const char *word, enum kind *kind, struct error *error)
{
    for (*kind = 0; *kind < KIND_COUNT; (*kind)++) {
        const char *name = kind_names(*kind)->kind;
        if (strlen(word) <= strlen(name) &&
            strcasecmp(name + strlen(name) - strlen(word), word) == 0) {
            return true;
        }
    }
    return error_set(error, "there is no kind \"%s\"", word);
}

static bool parse_object_kind(const char *word, enum kind *kind, struct error *error)
{
    return parse_kind(word, kind, error) &&
           (*kind != KIND_NODE || error_set(error, "nodes have commands of their own"));
}

static bool find_object(struct scenario_env *env, struct string_list words, struct object **object,
                        struct error *error)
{
    enum kind kind = KIND_NODE;
    if (!parse_object_kind(words.items[0], &kind, error)) {
        return false;
    }
    *object = memory_cluster_object(env->simulation.cluster, kind, words.items[1]);
    return *object != NULL || error_set(error, "there is no %s %s", words.items[0], words.items[1]);
}

static bool merge_document(void *manifest, const struct document *document, struct error *error)
{
    return json_object_update_recursive(manifest, document->tree) == 0 ||
           error_set(error, "expected a mapping");
}

/* Lays the words, which are the inside of a YAML flow mapping, over the manifest's spec. */
static bool apply_spec(struct scenario_env *env, enum kind kind, json_t *manifest,
                       struct string_list words, struct error *error)
{
    struct buffer yaml = {0};
    buffer_format(&yaml, "spec: {%s}", words_join(&env->arena, words, " "));
    FILE *file = fmemopen(yaml.bytes, yaml.length, "r");
    struct document_sink sink = {.context = manifest, .accept = merge_document};
    struct object *object = NULL;
    bool valid = manifest_stream_read(file, "spec", sink, error) &&
                 object_from_json(kind, manifest, SCHEMA_STRICT, &object, error);
    (void)fclose(file);
    buffer_fini(&yaml);
    if (valid) {
        object->created_ms = scenario_env_now_ms(env);
        memory_cluster_apply_object(env->simulation.cluster, object);
        object_release(object);
    }
    return valid;
}

static bool run_apply(struct scenario_env *env, struct string_list words, struct error *error)
{
    enum kind kind = KIND_NODE;
    json_auto_t *manifest = json_pack("{s{ss}}", "metadata", "name", words.items[1]);
    return parse_object_kind(words.items[0], &kind, error) &&
           apply_spec(env, kind, manifest, words_after(words, 2), error);
}

/* As kustomize lays a patch over a resource, except that a list is replaced whole. */
static bool gather_document(void *manifests, const struct document *document, struct error *error)
{
    const char *kind = NULL;
    const char *name = NULL;
    if (json_unpack(document->tree, "{sss{ss}}", "kind", &kind, "metadata", "name", &name) != 0) {
        return error_set(error, "expected a kind and a name");
    }
    json_t *earlier = json_object_get(manifests, name);
    if (earlier != NULL) {
        return merge_document(earlier, document, error);
    }
    json_put(manifests, name, json_deep_copy(document->tree));
    return true;
}

static bool run_load(struct scenario_env *env, struct string_list words, struct error *error)
{
    json_auto_t *manifests = json_object();
    for (size_t i = 0; i < words.count; i++) {
        FILE *file = fopen(arena_format(&env->arena, FIXTURES_DIR "/../%s", words.items[i]), "re");
        if (file == NULL) {
            return error_set(error, "cannot open %s", words.items[i]);
        }
        struct document_sink sink = {.context = manifests, .accept = gather_document};
        bool read = manifest_stream_read(file, words.items[i], sink, error);
        (void)fclose(file);
        if (!read) {
            return false;
        }
    }
    const char *name = NULL;
    json_t *manifest = NULL;
    json_object_foreach (manifests, name, manifest) {
        enum kind kind = KIND_NODE;
        if (!parse_object_kind(json_string_value(json_object_get(manifest, "kind")), &kind,
                               error) ||
            !apply_spec(env, kind, manifest, (struct string_list){0}, error)) {
            return error_wrap(error, "%s", name);
        }
    }
    return true;
}

static bool run_patch(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct object *object = NULL;
    if (!find_object(env, words, &object, error)) {
        return false;
    }
    json_auto_t *manifest = object_to_json(object);
    (void)json_object_del(manifest, "timeZones"); /* Only a recording may have them. */
    return apply_spec(env, object->kind, manifest, words_after(words, 2), error);
}

/* As on a server, the generation stays. */
static bool run_relabel(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct object *object = NULL;
    if (!find_object(env, words, &object, error)) {
        return false;
    }
    struct object *next = object_revise(object);
    next->labels = (struct string_map){0};
    for (size_t i = 2; i < words.count; i++) {
        struct string_list pair = words_split(&next->arena, words.items[i], "=");
        string_map_put(&next->arena, &next->labels, pair.items[0],
                       pair.count > 1 ? pair.items[1] : "");
    }
    memory_cluster_put_object(env->simulation.cluster, next);
    object_release(next);
    return true;
}

static bool run_delete(struct scenario_env *env, struct string_list words, struct error *error)
{
    enum kind kind = KIND_NODE;
    if (!parse_kind(words.items[0], &kind, error)) {
        return false;
    }
    struct string_list names = names_expand(&env->arena, words.items[1]);
    for (size_t i = 0; i < names.count; i++) {
        if (!memory_cluster_delete(env->simulation.cluster, kind, names.items[i])) {
            return error_set(error, "there is no %s %s", words.items[0], names.items[i]);
        }
    }
    return true;
}

/* "matched 2 (n1..2)" for matchedCount and matchedNodes. Counts of zero are left out. */
static const char *describe_counts(struct arena *arena, const struct status *status)
{
    struct string_list parts = {0};
    for (size_t i = 0; i < status->counts.count; i++) {
        const struct status_count *count = &status->counts.items[i];
        const char *stem =
            arena_string_sized(arena, count->field, strlen(count->field) - strlen("Count"));
        struct string_list names = status_list(status, arena_format(arena, "%sNodes", stem));
        const char *listed =
            names.count > 0 ? arena_format(arena, " (%s)", names_fold(arena, names)) : "";
        if ((count->value != 0 || names.count > 0) && strstr(count->field, "Count") != NULL) {
            *ARENA_APPEND(arena, &parts) =
                arena_format(arena, "%s %" PRId64 "%s", stem, count->value, listed);
        }
    }
    if (status->lists_truncated) {
        *ARENA_APPEND(arena, &parts) = "lists truncated";
    }
    return parts.count > 0 ? words_join(arena, parts, ", ") : "all counts are 0";
}

static bool run_status(struct scenario_env *env, struct string_list words, struct error *error)
{
    scenario_env_settle(env);
    struct object *object = NULL;
    if (!find_object(env, words, &object, error)) {
        return false;
    }
    scenario_env_say(env, "%s", describe_counts(&env->arena, &object->status));
    for (size_t i = 0; i < object->status.conditions.count; i++) {
        const struct status_condition *condition = &object->status.conditions.items[i];
        bool bad_if_true = string_equal(condition->type, "Conflict") ||
                           string_equal(condition->type, "HeldBack") ||
                           string_equal(condition->type, "TaintClash");
        enum condition_status usual = bad_if_true ? CONDITION_FALSE : CONDITION_TRUE;
        if (i == 0 || condition->status != usual) {
            scenario_env_say(env, "%s=%s %s%s%s%s", condition->type,
                             condition_status_name(condition->status), condition->reason,
                             condition->generation != object->generation ? " (stale)" : "",
                             env->verbose ? ": " : "", env->verbose ? condition->message : "");
        }
    }
    return true;
}

static bool find_policy(struct scenario_env *env, struct string_list words, struct object **policy,
                        struct error *error)
{
    scenario_env_settle(env);
    bool is_maintenance =
        memory_cluster_object(env->simulation.cluster, KIND_MAINTENANCE, words.items[0]) != NULL;
    const char *both[] = {is_maintenance ? "maintenance" : "policy", words.items[0]};
    return find_object(env, (struct string_list){both, COUNT_OF(both)}, policy, error);
}

static bool run_slow_start(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct object *policy = NULL;
    if (!find_policy(env, words, &policy, error)) {
        return false;
    }
    struct string_list nodes = {0};
    for (size_t i = 0; i < policy->status.machine_repairs.count; i++) {
        const struct status_machine_repair *entry = &policy->status.machine_repairs.items[i];
        *ARENA_APPEND(&env->arena, &nodes) =
            arena_format(&env->arena, "%s%s%s%s%s%s", entry->node,
                         entry->deleted_ms != TIME_UNSET ? " deleted" : "",
                         entry->successor[0] != '\0' ? " for " : "", entry->successor,
                         entry->outcome[0] != '\0' ? " " : "", entry->outcome);
    }
    scenario_env_say(env, "%" PRId64 " at once, %" PRId64 " failed; listed: %s",
                     status_count(&policy->status, "repairsAtOnce"),
                     status_count(&policy->status, "failedRepairs"),
                     nodes.count > 0 ? words_join(&env->arena, nodes, ", ") : "none");
    return true;
}

static bool run_resume(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct object *policy = NULL;
    if (!find_policy(env, words, &policy, error)) {
        return false;
    }
    struct object *next = object_revise(policy);
    for (size_t i = 0; i < next->status.counts.count; i++) {
        if (string_equal(next->status.counts.items[i].field, "failedRepairs")) {
            next->status.counts.items[i].value = 0;
        }
    }
    memory_cluster_put_object(env->simulation.cluster, next);
    object_release(next);
    return true;
}

const struct scenario_verb OBJECT_VERBS[] = {
    {"apply", "KIND NAME [SPEC]", 2, .run = run_apply},
    {"load", "FILE...", 1, .run = run_load},
    {"patch", "KIND NAME SPEC", 3, .run = run_patch},
    {"relabel", "KIND NAME [KEY=VALUE...]", 2, .run = run_relabel},
    {"delete", "KIND NAMES", 2, .run = run_delete},
    {"status", "KIND NAME", 2, .run = run_status},
    {"slow-start", "POLICY", 1, .run = run_slow_start},
    {"resume", "POLICY", 1, .run = run_resume},
    {0},
};
