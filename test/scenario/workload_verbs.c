/* Commands for a drain: the details of pods, their volumes and their disruption budgets. */
#include "test/scenario/verbs.h"
#include "test/support/node_edit.h"

static bool set_detail(struct scenario_env *env, struct partial_object *pod, const char *key,
                       const char *value)
{
    struct arena *arena = &env->arena;
    struct volume volume = {value, .medium = "", .claim_name = ""};
    if (string_starts_with(key, "label:")) {
        node_set_pair(arena, &pod->labels, key + sizeof "label:" - 1, value);
    } else if (string_equal(key, "priority")) {
        pod->priority_class = value;
    } else if (string_equal(key, "started")) {
        pod->started_ms = scenario_env_now_ms(env);
    } else if (string_equal(key, "unreadable")) {
        pod->unreadable = value;
    } else if (string_equal(key, "cached")) {
        *ARENA_APPEND(arena, &env->workloads.uncached_pods) = pod->name;
    } else if (string_equal(key, "claim")) {
        volume.claim_name = value;
        *ARENA_APPEND(arena, &pod->volumes) = volume;
    } else if (string_equal(key, "emptyDir")) {
        volume.is_empty_dir = true;
        *ARENA_APPEND(arena, &pod->volumes) = volume;
    } else {
        return false;
    }
    return true;
}

static bool run_pod(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct fake_object *pod = fake_objects_find(&env->fake, FAKE_POD, words.items[0]);
    if (pod == NULL) {
        return error_set(error, "there is no pod %s", words.items[0]);
    }
    for (size_t i = 1; i < words.count; i++) {
        struct string_list pair = words_split(&env->arena, words.items[i], "=");
        if (pair.count != 2 || !set_detail(env, &pod->item, pair.items[0], pair.items[1])) {
            return error_set(error, "there is no detail \"%s\"", words.items[i]);
        }
    }
    return true;
}

static bool run_attach(struct scenario_env *env, struct string_list words, struct error *error)
{
    (void)error;
    string_map_put(&env->arena, &env->workloads.attached, words.items[0], words.items[1]);
    return true;
}

static bool run_pdb(struct scenario_env *env, struct string_list words, struct error *error)
{
    (void)error;
    string_map_put(&env->arena, &env->workloads.allowed, words.items[0], words.items[1]);
    return true;
}

static bool run_forbid(struct scenario_env *env, struct string_list words, struct error *error)
{
    (void)error;
    env->workloads.forbidden = words.items[0];
    return true;
}

const struct scenario_verb WORKLOAD_VERBS[] = {
    {"pod", "NAME DETAIL=VALUE...", 2, .run = run_pod},
    {"attach", "CLAIM NODE|nowhere", 2, .run = run_attach},
    {"pdb", "APP DISRUPTIONS-ALLOWED", 2, .run = run_pdb},
    {"forbid", "PLURAL|nothing", 1, .run = run_forbid},
    {0},
};
