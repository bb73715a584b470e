#include "core/model/maintenance.h"
#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/status.h"
#include "adapters/codec/schema/steps.h"
#include "core/model/syntax.h"

#define AT(member) .offset = offsetof(struct maintenance, member)
#define IMMUTABLE \
    .rule = "self == oldSelf", .message = "cannot be changed; create another maintenance"

static const struct field SPEC[] = {
    {"nodeNames", &FIELD_STRINGS, AT(node_names), .max = MAINTENANCE_NODE_NAMES_MAX,
     .check = syntax_check_subdomain, DOC("The nodes, by name. It cannot be changed.", IMMUTABLE)},
    {"nodeSelector", &FIELD_OBJECT, AT(policy.selector), .fields = SELECTOR_FIELDS,
     .presence = FIELD_PRESENCE(struct maintenance, has_selector),
     DOC("In place of `nodeNames`. It must not be empty, picks no node that joins later, and "
         "cannot be changed.",
         IMMUTABLE)},
    {"reason", &FIELD_STRING, AT(reason), .max = MAINTENANCE_REASON_LENGTH_MAX,
     DOC("Why, for a person. It is shown in Events, node conditions and the history.")},
    {"action", &FIELD_CHOICE, AT(action), .choices = MAINTENANCE_ACTIONS,
     DOC("Hold keeps each node drained until the maintenance is deleted. Reboot and Replace go "
         "node by node, and stop at the first failure. It cannot be changed.",
         .stored_default = true, IMMUTABLE)},
    {"drain", &FIELD_OBJECT, AT(policy), .fields = DRAIN_FIELDS,
     DOC("How each node is drained, as in a policy.")},
    {"timeout", &FIELD_DURATION, AT(policy.steps.reboot.limits.timeout_ms),
     .default_number = POLICY_DEFAULT_REBOOT_TIMEOUT_MS,
     DOC("How long a rebooted node, or a new Machine, has to become Ready.")},
    {"verify", &FIELD_DURATION, AT(policy.steps.verify_ms),
     .default_number = POLICY_DEFAULT_VERIFY_MS,
     DOC("How long it must then stay Ready before the next node starts.")},
    {"replaceStrategy", &FIELD_CHOICE, AT(policy.steps.replace.strategy),
     .choices = REPLACE_STRATEGIES, DOC("For Replace, as a policy's `replace.strategy`.")},
    {"paused", &FIELD_BOOLEAN, AT(policy.paused), DOC("While true, nothing new starts.")},
    {0},
};

static void complete(struct object *object, void *spec)
{
    maintenance_prepare(spec, object->name);
    string_list_sort(status_list(&object->status, STATUS_DONE_NODES)); /* A person may edit it. */
}

static const struct field STATUS[] = {
    {STATUS_GENERATION},
    {STATUS_COUNT("selectedCount", "All of its nodes, including those that it has replaced.")},
    {STATUS_COUNT("waitingCount", "Nodes whose turn has not come.")},
    {STATUS_NAMES("waitingNodes", "Their names, sorted.")},
    {STATUS_COUNT("activeCount", "Nodes that are being drained, rebooted, replaced or verified.")},
    {STATUS_NAMES("activeNodes", "Their names, sorted.")},
    {STATUS_COUNT("doneCount", "Nodes that are held and drained, or else verified.")},
    {STATUS_NAMES(STATUS_DONE_NODES,
                  "Their names, sorted and never truncated. None is rebooted or replaced again.")},
    {STATUS_COUNT("failedCount", "Nodes whose reboot or replacement has failed.")},
    {STATUS_NAMES("failedNodes", "Their names, sorted.")},
    {STATUS_COUNT("skippedCount", "Nodes that were released, or went away, before their end.")},
    {STATUS_NAMES("skippedNodes", "Their names, sorted.")},
    {"repairs", &FIELD_LIST, .fields = STATUS_REPAIR_FIELDS,
     DOC("The step that each node under maintenance is in, and what it waits for.")},
    {STATUS_COUNT("repairsAtOnce", "As in a policy. A maintenance takes one node at a time.")},
    {STATUS_COUNT("failedRepairs", "Above 0, no further node starts. Set it to 0 to resume.")},
    {"machineRepairs", &FIELD_LIST, .fields = STATUS_MACHINE_REPAIR_FIELDS,
     DOC("The node that is being rebooted or replaced, until that has succeeded or failed.")},
    {STATUS_TRUNCATED},
    {STATUS_CONDITIONS("Ready is True once every node is done. Stalled is True while it is "
                       "refused, or has stopped at a failure.")},
    {0},
};

static const struct column COLUMNS[] = {
    {"Action", "string", .path = ".spec.action"},
    {"State", "string", .path = READY_REASON_PATH},
    {"Nodes", "integer", .path = ".status.selectedCount"},
    {"Done", "integer", .path = ".status.doneCount"},
    {"Node", "string", .path = ".status.repairs[0].node"},
    {"Step", "string", .path = ".status.repairs[0].step"},
    {"Reason", "string", .path = ".spec.reason"},
    {"Message", "string", ".status.conditions[?(@.type==\"Ready\")].message", .wide = true},
    {0},
};

static const struct crd CRD = {
    "Drains nodes for planned work, and holds, reboots or replaces them within the budgets.",
    STATUS,
    COLUMNS,
    .rule = "(has(self.nodeNames) && size(self.nodeNames) > 0) != has(self.nodeSelector)",
    .message = "needs exactly one of nodeNames and nodeSelector",
    .has_finalizer = true};

const struct kind_schema KIND_MAINTENANCE_SCHEMA = {"spec", SPEC, sizeof(struct maintenance),
                                                    complete, .crd = IF_SCHEMA_DOCS(&CRD)};
