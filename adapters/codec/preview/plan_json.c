#include "adapters/codec/preview/plan_json.h"

#include "adapters/codec/object/status_json.h"
#include "adapters/codec/preview/report_json.h"
#include "adapters/codec/schema/toleration.h"
#include "core/base/instant.h"

static void add_changes(json_t *array, struct changes changes)
{
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "node", change->node.name);
        json_put_string(json, "action", change_action_name(change->action));
        json_put_string(json, "type", change_type_name(change->type));
        json_put_string(json, "key", change->key);
        json_put_string(json, "value", change->value);
        json_put_string(json, "effect", change->effect);
        json_put(json, "by", reference_to_json(change->by));
    }
}

static void add_waits(json_t *array, struct waits waits)
{
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "node", wait->node);
        json_put(json, "by", reference_to_json(wait->by));
        json_put_string(json, "reason", wait->reason);
        json_put_string(json, "detail", wait->detail);
        if (wait->until_ms != TIME_NEVER) {
            json_put(json, "until", time_to_json(wait->until_ms));
        }
    }
}

static void add_objects(json_t *array, const struct plan *plan)
{
    for (size_t i = 0; i < plan->objects.count; i++) {
        const struct plan_object *object = &plan->objects.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "kind", kind_names(object->reference.kind)->kind);
        json_put_string(json, "name", object->reference.name);
        json_put(json, "status", status_to_json(&object->status));
        json_t *warnings = json_add_array(json, "warnings");
        for (size_t j = 0; j < object->warnings.count; j++) {
            json_t *warning = json_add_object(warnings);
            json_put_string(warning, "reason", object->warnings.items[j].key);
            json_put_string(warning, "message", object->warnings.items[j].value);
        }
    }
}

static void add_evictions(json_t *array, struct evictions evictions)
{
    for (size_t i = 0; i < evictions.count; i++) {
        const struct eviction *eviction = &evictions.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "node", eviction->pod->node_name);
        json_put_string(json, "namespace", eviction->pod->namespace);
        json_put_string(json, "pod", eviction->pod->name);
        json_put_string(json, "key", eviction->cause->key);
        json_put(json, "by", reference_to_json(eviction->cause->by));
        json_put(json, "afterSeconds", json_integer(eviction->after_s));
    }
}

static void add_pdb_violations(json_t *array, struct pdb_violations pdb_violations)
{
    for (size_t i = 0; i < pdb_violations.count; i++) {
        const struct pdb_violation *violation = &pdb_violations.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "namespace", violation->budget->namespace);
        json_put_string(json, "name", violation->budget->name);
        json_put(json, "healthy", json_integer(violation->healthy));
        json_put(json, "evicted", json_integer(violation->evicted));
        json_put(json, "required", json_integer(violation->required));
    }
}

static void add_drain_pods(json_t *array, struct drain_pods pods)
{
    for (size_t i = 0; i < pods.count; i++) {
        const struct drain_pod *entry = &pods.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "namespace", entry->pod->namespace);
        json_put_string(json, "pod", entry->pod->name);
        if (entry->reason[0] != '\0') {
            json_put_string(json, "reason", entry->reason);
            json_put_string(json, "detail", entry->why);
        }
    }
}

static void put_drains(json_t *parent, const struct plan *plan)
{
    static const char *const KEYS[DRAIN_OUTCOME_COUNT] = {
        [DRAIN_BLOCKS] = "blockedBy", [DRAIN_EVICTS] = "evicts", [DRAIN_AWAITS] = "waitsFor"};
    json_t *array = plan->drains.count > 0 ? json_add_array(parent, "drains") : NULL;
    for (size_t i = 0; i < plan->drains.count; i++) {
        const struct drain_preview *drain = &plan->drains.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "node", drain->node);
        json_put(json, "by", reference_to_json(drain->by));
        for (size_t outcome = 0; plan->knows_pods && outcome < DRAIN_OUTCOME_COUNT; outcome++) {
            add_drain_pods(json_add_array(json, KEYS[outcome]), drain->pods[outcome]);
        }
    }
}

static void add_placement_changes(json_t *array, const struct placement_decision *decision)
{
    for (size_t i = 0; i < decision->changes.count; i++) {
        const struct placement_change *change = &decision->changes.items[i];
        json_t *json = json_add_object(array);
        json_put_string(json, "action", change_action_name(change->action));
        if (change->toleration != NULL) {
            json_put_string(json, "type", "toleration");
            (void)json_object_update_new(json, schema_write(TOLERATION_FIELDS, change->toleration));
        } else {
            json_put_string(json, "type", "nodeSelector");
            json_put_string(json, "key", change->label.key);
            json_put_string(json, "value", change->label.value);
        }
    }
}

static void add_placements(json_t *array, struct placement_previews previews)
{
    for (size_t i = 0; i < previews.count; i++) {
        const struct placement_preview *preview = &previews.items[i];
        const struct placement_decision *decision = &preview->decision;
        struct reference by = {KIND_PLACEMENT, .name = decision->policy};
        json_t *json = json_add_object(array);
        json_put_string(json, "kind", preview->kind);
        json_put_string(json, "namespace", preview->namespace_name);
        json_put_string(json, "name", preview->name);
        json_put(json, "by", by.name[0] != '\0' ? reference_to_json(by) : NULL);
        json_put(json, "allowed", json_boolean(decision->denial == NULL));
        json_put_optional(json, "denial", decision->denial);
        json_put(json, "warnings", json_from_string_list(decision->warnings));
        add_placement_changes(json_add_array(json, "changes"), decision);
    }
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *json = json_object();
    json_put(json, "now", time_to_json(plan->now_ms));
    add_changes(json_add_array(json, "changes"), plan->changes);
    add_waits(json_add_array(json, "waiting"), plan->waits);
    add_objects(json_add_array(json, "objects"), plan);
    if (plan->knows_pods) {
        add_evictions(json_add_array(json, "evictions"), plan->evictions);
    }
    if (plan->knows_disruption_budgets) {
        add_pdb_violations(json_add_array(json, "brokenDisruptionBudgets"), plan->pdb_violations);
    }
    put_drains(json, plan);
    if (plan->placements.count > 0) {
        add_placements(json_add_array(json, "pods"), plan->placements);
    }
    return json;
}

void plan_print_json(FILE *out, const struct plan *plan)
{
    report_print(out, plan_to_json(plan));
}

void explanations_print_json(FILE *out, const char *node, const struct plan *plan,
                             struct explanations explanations)
{
    json_t *json = json_object();
    json_put(json, "now", time_to_json(plan->now_ms));
    json_put_string(json, "node", node);
    json_t *array = json_add_array(json, "explanations");
    for (size_t i = 0; i < explanations.count; i++) {
        const struct explanation *explanation = &explanations.items[i];
        json_t *item = json_add_object(array);
        json_put(item, "by", reference_to_json(explanation->by));
        json_put_string(item, "summary", explanation->summary);
        json_t *facts = json_add_array(item, "facts");
        for (size_t j = 0; j < explanation->facts.count; j++) {
            json_t *fact = json_add_object(facts);
            json_put_string(fact, "topic", explanation->facts.items[j].key);
            json_put_string(fact, "text", explanation->facts.items[j].value);
        }
    }
    put_drains(json, plan);
    report_print(out, json);
}
