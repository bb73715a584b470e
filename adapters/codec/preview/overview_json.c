#include "adapters/codec/preview/overview_json.h"

#include "adapters/codec/preview/plan_json.h"
#include "adapters/codec/preview/report_json.h"
#include "adapters/codec/schema/node_repair.h"

static json_t *leader_to_json(struct leader leader)
{
    static const char *const STATES[] = {
        [LEADER_UNKNOWN] = "Unknown",   [LEADER_LIVE] = "Live",        [LEADER_EXPIRED] = "Expired",
        [LEADER_RELEASED] = "Released", [LEADER_NO_LEASE] = "NoLease",
    };
    json_t *json = json_object();
    json_put_string(json, "state", STATES[leader.state]);
    json_put_string(json, "holder", leader.holder);
    json_put_string(json, "message", leader.message);
    return json;
}

static void put_problem(json_t *json, const struct overview_problem *problem)
{
    json_put_string(json, "reason", problem->reason);
    json_put_optional(json, "node", problem->node);
    json_put(json, "by", problem->by.name != NULL ? reference_to_json(problem->by) : NULL);
    json_put_string(json, "message", problem->message);
}

static void put_object(json_t *json, const struct overview_object *object)
{
    json_put_string(json, "kind", kind_names(object->reference.kind)->kind);
    json_put_string(json, "name", object->reference.name);
    json_put_string(json, "state", object->state);
    json_put(json, "paused", json_boolean(object->paused));
    json_put_string(json, "message", object->message);
}

static void put_node(json_t *json, const struct overview_node *node)
{
    json_put_string(json, "node", node->name);
    json_put(json, "by", reference_to_json(node->by));
    json_put_string(json, "state", node->state);
    json_put(json, "tainted", json_boolean(node->tainted));
    json_put(json, "since", node->since_ms != TIME_UNSET ? time_to_json(node->since_ms) : NULL);
    json_put(json, "until", node->until_ms != TIME_NEVER ? time_to_json(node->until_ms) : NULL);
    json_put_string(json, "message", node->message);
}

void overview_print_json(FILE *out, const struct overview *overview)
{
    json_t *json = json_object();
    json_put(json, "now", time_to_json(overview->now_ms));
    json_put(json, "nodeCount", json_integer((json_int_t)overview->node_count));
    json_put(json, "leader", leader_to_json(overview->leader));
    json_t *problems = json_add_array(json, "problems");
    for (size_t i = 0; i < overview->problems.count; i++) {
        put_problem(json_add_object(problems), &overview->problems.items[i]);
    }
    json_t *objects = json_add_array(json, "objects");
    for (size_t i = 0; i < overview->objects.count; i++) {
        put_object(json_add_object(objects), &overview->objects.items[i]);
    }
    json_t *nodes = json_add_array(json, "nodes");
    for (size_t i = 0; i < overview->nodes.count; i++) {
        put_node(json_add_object(nodes), &overview->nodes.items[i]);
    }
    report_print(out, json);
}

void command_results_print_json(FILE *out, struct command_results results, const struct plan *plan)
{
    json_t *json = json_object();
    json_put(json, "plan", plan != NULL ? plan_to_json(plan) : NULL);
    json_t *array = json_add_array(json, "results");
    for (size_t i = 0; i < results.count; i++) {
        json_t *item = json_add_object(array);
        json_put(item, "object", reference_to_json(results.items[i].object));
        json_put_string(item, "result", results.items[i].result);
        json_put_string(item, "detail", results.items[i].detail);
    }
    report_print(out, json);
}

void node_repairs_print_json(FILE *out, struct node_repairs repairs)
{
    json_t *json = json_pack("{ssss}", "apiVersion", "v1", "kind", "List");
    json_t *items = json_add_array(json, "items");
    for (size_t i = 0; i < repairs.count; i++) {
        json_t *item = schema_write(NODE_REPAIR_FIELDS, &repairs.items[i]);
        json_put_string(item, "apiVersion", WARDEN_API);
        json_put_string(item, "kind", NODE_REPAIR_KIND);
        json_push(items, item);
    }
    report_print(out, json);
}
