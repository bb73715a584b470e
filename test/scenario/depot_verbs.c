/* What users and other controllers do to pods, remediations and Machines. */
#include "test/scenario/verbs.h"

static bool parse_kind(const char *word, enum ware_kind *kind, struct error *error)
{
    for (*kind = 0; *kind < WARE_KIND_COUNT; (*kind)++) {
        if (text_equal(word, WARE_KINDS[*kind])) {
            return true;
        }
    }
    return error_set(error, "there is no kind \"%s\"", word);
}

static bool set_value(struct depot *depot, struct ware *ware, const char *key, const char *value)
{
    struct item *item = &ware->item;
    if (text_equal(key, "on")) {
        ware->host = value;
    } else if (text_equal(key, "grace")) {
        item->grace_s = strtol(value, NULL, 10);
    } else if (text_equal(key, "deleted")) {
        depot_delete(depot, ware, strtol(value, NULL, 10));
    } else if (text_equal(key, "replicas")) {
        item->replicas = strtol(value, NULL, 10);
    } else if (text_equal(key, "phase")) {
        item->phase = value;
    } else if (text_equal(key, "owner")) {
        *ARENA_APPEND(&depot->arena, &item->owners) = (struct owner){"apps/v1", value, "o", "o"};
    } else if (text_equal(key, "tolerates")) {
        *ARENA_APPEND(&depot->arena, &item->tolerations) =
            (struct toleration){value, TOLERATION_EXISTS, "", .effect = ""};
    } else if (text_equal(key, "guarded") || text_equal(key, "stuck")) {
        *(text_equal(key, "stuck") ? &ware->stuck : &ware->guarded) = text_equal(value, "yes");
    } else if (item_keeps_key(key)) {
        depot_annotate(depot, ware, key, text_equal(value, "-") ? NULL : value);
    } else {
        return false;
    }
    depot_touch(depot, ware);
    return true;
}

static bool run_set(struct stage *stage, struct text_list words, struct error *error)
{
    enum ware_kind kind = WARE_POD;
    if (!parse_kind(words.items[0], &kind, error)) {
        return false;
    }
    struct text_list names = names_expand(&stage->arena, words.items[1]);
    for (size_t i = 0; i < names.count; i++) {
        struct ware *ware = depot_find(&stage->depot, kind, names.items[i]);
        ware = ware != NULL ? ware : depot_add(&stage->depot, kind, names.items[i]);
        for (size_t j = 2; j < words.count; j++) {
            struct text_list pair = words_split(&stage->arena, words.items[j], "=");
            if (pair.count != 2 || !set_value(&stage->depot, ware, pair.items[0], pair.items[1])) {
                return error_set(error, "there is no setting \"%s\"", words.items[j]);
            }
        }
    }
    return true;
}

static bool run_machines(struct stage *stage, struct text_list words, struct error *error)
{
    struct text_list names = names_expand(&stage->arena, words.items[0]);
    for (size_t i = 0; i < names.count; i++) {
        if (memory_cluster_node(stage->rehearsal.cluster, names.items[i]) == NULL) {
            return error_set(error, "there is no node %s", names.items[i]);
        }
        depot_enlist(&stage->depot, names.items[i]);
    }
    return true;
}

static bool run_births(struct stage *stage, struct text_list words, struct error *error)
{
    static const char *const NAMES[] = {"healthy", "sick", "silent", "never"};
    for (enum birth birth = 0; birth < COUNT_OF(NAMES); birth++) {
        if (text_equal(words.items[0], NAMES[birth])) {
            stage->depot.birth = birth;
            return true;
        }
    }
    return error_set(error, "expected healthy, sick, silent or never");
}

static bool run_access(struct stage *stage, struct text_list words, struct error *error)
{
    enum ware_kind kind = WARE_POD;
    if (!parse_kind(words.items[0], &kind, error)) {
        return false;
    }
    stage->depot.forbidden[kind] = text_equal(words.items[1], "forbidden");
    stage->depot.unserved[kind] = text_equal(words.items[1], "unserved");
    return stage->depot.forbidden[kind] || stage->depot.unserved[kind] ||
           text_equal(words.items[1], "granted") ||
           error_set(error, "expected granted, forbidden or unserved");
}

static bool run_repairs(struct stage *stage, struct text_list words, struct error *error)
{
    stage_settle(stage);
    const struct object *policy =
        memory_cluster_object(stage->rehearsal.cluster, KIND_POLICY, words.items[0]);
    if (policy == NULL) {
        return error_set(error, "there is no policy %s", words.items[0]);
    }
    for (size_t i = 0; i < policy->status.repairs.count; i++) {
        const struct status_repair *repair = &policy->status.repairs.items[i];
        stage_say(stage, "%s %s: %s", repair->node, repair->step, repair->message);
    }
    return true;
}

const struct scenario_verb DEPOT_VERBS[] = {
    {"set", "KIND NAMES [SETTING=VALUE...]", 2, run_set},
    {"machines", "NODES", 1, run_machines},
    {"births", "healthy|sick|silent|never", 1, run_births},
    {"access", "KIND granted|forbidden|unserved", 2, run_access},
    {"repairs", "POLICY", 1, run_repairs},
    {0},
};
