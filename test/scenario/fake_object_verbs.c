/* What users and other controllers do to pods, remediations and Machines. */
#include "test/scenario/verbs.h"

static bool parse_kind(const char *word, enum fake_kind *kind, struct error *error)
{
    for (*kind = 0; *kind < FAKE_KIND_COUNT; (*kind)++) {
        if (string_equal(word, FAKE_KINDS[*kind])) {
            return true;
        }
    }
    return error_set(error, "there is no kind \"%s\"", word);
}

/* The settings of Cluster API's and medik8s' objects. */
static bool set_custom(struct fake_objects *fake, struct fake_object *fake_object, const char *key,
                       const char *value)
{
    struct custom_fields *custom = &fake_object->item.custom;
    if (custom_fields_keeps(key)) {
        fake_objects_set_condition(fake, fake_object, key, value);
    } else if (string_equal(key, "paused")) {
        fake_object->item.paused = string_equal(value, "yes");
    } else if (string_equal(key, "finalizer")) {
        custom->has_finalizers = string_equal(value, "yes");
    } else if (string_equal(key, "strategy")) {
        custom->rolls_out_on_delete = string_equal(value, "OnDelete");
    } else if (string_equal(key, "template")) {
        fake_objects_change_template(fake);
    } else if (string_equal(key, "topology")) {
        fake_objects_set_topology(fake, strtol(value, NULL, 10));
    } else if (string_equal(key, "holder")) {
        fake->lease_namespace_exists = true;
        custom->lease.holder = value;
        custom->lease.renewed_ms = fake->clock->now.wall_ms;
    } else if (string_equal(key, "seconds")) {
        custom->lease.duration_s = strtol(value, NULL, 10);
    } else {
        return false;
    }
    return true;
}

static bool set_value(struct fake_objects *fake, struct fake_object *fake_object, const char *key,
                      const char *value)
{
    struct partial_object *item = &fake_object->item;
    if (string_equal(key, "on")) {
        item->node_name = value;
    } else if (string_equal(key, "ready")) {
        item->ready = string_equal(value, "yes");
    } else if (string_equal(key, "app")) {
        string_map_put(&fake->arena, &item->labels, "app.kubernetes.io/name", value);
    } else if (string_equal(key, "grace")) {
        item->grace_s = strtol(value, NULL, 10);
    } else if (string_equal(key, "deleted")) {
        fake_objects_delete(fake, fake_object, strtol(value, NULL, 10));
    } else if (string_equal(key, "replicas")) {
        item->replicas = strtol(value, NULL, 10);
    } else if (string_equal(key, "phase")) {
        item->phase = value;
    } else if (string_equal(key, "owner")) {
        item->controller_kind = string_equal(value, "-") ? "" : value;
        item->owners.count = 0;
        if (item->controller_kind[0] != '\0') {
            item->owners.items = NULL;
            *ARENA_APPEND(&fake->arena, &item->owners) = (struct owner){"apps/v1", value, "o", "o"};
        }
    } else if (string_equal(key, "tolerates")) {
        *ARENA_APPEND(&fake->arena, &item->tolerations) =
            (struct toleration){value, TOLERATION_EXISTS, "", .effect = ""};
    } else if (string_equal(key, "guarded") || string_equal(key, "stuck")) {
        *(string_equal(key, "stuck") ? &fake_object->stuck : &fake_object->guarded) =
            string_equal(value, "yes");
    } else if (partial_object_keeps_key(key)) {
        fake_objects_annotate(fake, fake_object, key, string_equal(value, "-") ? NULL : value);
    } else if (!set_custom(fake, fake_object, key, value)) {
        return false;
    }
    fake_objects_touch(fake, fake_object);
    return true;
}

static bool run_set(struct scenario_env *env, struct string_list words, struct error *error)
{
    enum fake_kind kind = FAKE_POD;
    if (!parse_kind(words.items[0], &kind, error)) {
        return false;
    }
    struct string_list names = names_expand(&env->arena, words.items[1]);
    for (size_t i = 0; i < names.count; i++) {
        struct fake_object *fake_object = fake_objects_find(&env->fake, kind, names.items[i]);
        fake_object =
            fake_object != NULL ? fake_object : fake_objects_add(&env->fake, kind, names.items[i]);
        for (size_t j = 2; j < words.count; j++) {
            struct string_list pair = words_split(&env->arena, words.items[j], "=");
            if (pair.count != 2 ||
                !set_value(&env->fake, fake_object, pair.items[0], pair.items[1])) {
                return error_set(error, "there is no setting \"%s\"", words.items[j]);
            }
        }
    }
    return true;
}

static bool back_nodes(struct scenario_env *env, struct string_list words,
                       void (*back)(struct fake_objects *fake, const char *node_name),
                       struct error *error)
{
    struct string_list names = names_expand(&env->arena, words.items[0]);
    for (size_t i = 0; i < names.count; i++) {
        if (memory_cluster_node(env->simulation.cluster, names.items[i]) == NULL) {
            return error_set(error, "there is no node %s", names.items[i]);
        }
        back(&env->fake, names.items[i]);
    }
    return true;
}

static bool run_machines(struct scenario_env *env, struct string_list words, struct error *error)
{
    return back_nodes(env, words, fake_objects_add_machine, error);
}

static bool run_claims(struct scenario_env *env, struct string_list words, struct error *error)
{
    return back_nodes(env, words, fake_objects_add_node_claim, error);
}

static bool run_new_machines(struct scenario_env *env, struct string_list words,
                             struct error *error)
{
    static const char *const NAMES[] = {"healthy",  "sick",    "silent",     "never",
                                        "cordoned", "tainted", "unavailable"};
    for (enum new_machine new_machine = 0; new_machine < COUNT_OF(NAMES); new_machine++) {
        if (string_equal(words.items[0], NAMES[new_machine])) {
            env->fake.new_machine = new_machine;
            return true;
        }
    }
    return error_set(error,
                     "expected healthy, sick, silent, never, cordoned, tainted or unavailable");
}

static bool run_access(struct scenario_env *env, struct string_list words, struct error *error)
{
    enum fake_kind kind = FAKE_POD;
    if (!parse_kind(words.items[0], &kind, error)) {
        return false;
    }
    env->fake.forbidden[kind] = string_equal(words.items[1], "forbidden");
    env->fake.unserved[kind] = string_equal(words.items[1], "unserved");
    return env->fake.forbidden[kind] || env->fake.unserved[kind] ||
           string_equal(words.items[1], "granted") ||
           error_set(error, "expected granted, forbidden or unserved");
}

static bool run_repairs(struct scenario_env *env, struct string_list words, struct error *error)
{
    scenario_env_settle(env);
    const struct object *policy =
        memory_cluster_object(env->simulation.cluster, KIND_POLICY, words.items[0]);
    if (policy == NULL) {
        return error_set(error, "there is no policy %s", words.items[0]);
    }
    for (size_t i = 0; i < policy->status.repairs.count; i++) {
        const struct status_repair *repair = &policy->status.repairs.items[i];
        scenario_env_say(env, "%s %s: %s", repair->node, repair->step, repair->message);
    }
    return true;
}

const struct scenario_verb FAKE_OBJECTS_VERBS[] = {
    {"set", "KIND NAMES [SETTING=VALUE...]", 2, .run = run_set},
    {"machines", "NODES", 1, .run = run_machines},
    {"nodeclaims", "NODES", 1, .run = run_claims},
    {"new-machines", "healthy|sick|silent|never|cordoned|tainted|unavailable", 1,
     .run = run_new_machines},
    {"access", "KIND granted|forbidden|unserved", 2, .run = run_access},
    {"repairs", "POLICY", 1, .run = run_repairs},
    {0},
};
