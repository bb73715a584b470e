#include "core/model/policy.h"
#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/status.h"
#include "adapters/codec/schema/steps.h"
#include "adapters/codec/schema/trigger.h"
#include "core/trigger/spec.h"

#define AT(member) .offset = offsetof(struct policy, member)

static const struct field FLAP[] = {
    {"count", &FIELD_INTEGER, AT(debounce.flap_count), .required = true, .min = 2,
     .max = POLICY_FLAP_COUNT_MAX, DOC("How many times a flapping node enters the condition.")},
    {"window", &FIELD_DURATION, AT(debounce.flap_window_ms), .required = true,
     DOC("The time within which they are counted.")},
    {0},
};

static const struct field DEBOUNCE[] = {
    {"enter", &FIELD_DURATION, AT(debounce.enter_ms), .default_number = POLICY_DEFAULT_ENTER_MS,
     DOC("How long the trouble must last before the taint is added.", .stored_default = true)},
    {"exit", &FIELD_DURATION, AT(debounce.exit_ms), .default_number = POLICY_DEFAULT_EXIT_MS,
     DOC("How long the recovery must last before the taint is removed.", .stored_default = true)},
    {"startup", &FIELD_DURATION, AT(debounce.startup_ms), .default_number = POLICY_ABSENT,
     DOC("A node younger than this that is not Ready is still joining, and is left alone. The "
         "default is 15m for a disruptive policy, and otherwise 0s.")},
    {"flap", &FIELD_OBJECT, .fields = FLAP,
     DOC("A node that enters the condition `count` times within `window` skips the `enter` wait, "
         "and must then stay recovered for `window`.")},
    {0},
};

static const struct field GUARD[] = {
    {"maxAffectedPercent", &FIELD_INTEGER, AT(guard.max_percent), .default_number = POLICY_ABSENT,
     .max = 100,
     DOC("The guard trips when more than this share of the matched and cleared nodes match. The "
         "default is 20 for a disruptive policy, and otherwise 100, which never trips.")},
    {"alwaysAllowNodes", &FIELD_INTEGER, AT(guard.always_allow), .default_number = POLICY_ABSENT,
     .max = INT32_MAX,
     DOC("The guard does not trip while this many nodes or fewer match. The default is 0, or 1 "
         "with a repair step or the default percentage of a disruptive policy.")},
    {"topologyKey", &FIELD_STRING, AT(guard.topology_key),
     DOC("A node label. The guard is judged apart for each of its values, and for the nodes "
         "without it. A disruptive policy that states no percentage gets "
         "topology.kubernetes.io/zone.")},
    {0},
};

static const char *const RELEASES[] = {[RELEASE_ON_CLEAR] = "OnClear",
                                       [RELEASE_ON_REBOOT] = "OnReboot",
                                       [RELEASE_MANUAL] = "Manual",
                                       NULL};

static const struct field SPEC[] = {
    {"nodeSelector", &FIELD_OBJECT, AT(selector), .fields = SELECTOR_FIELDS,
     DOC("The nodes that the policy looks after. Absent or empty selects all.")},
    {"condition", &FIELD_OBJECT, AT(condition),
     .presence = FIELD_PRESENCE(struct policy, has_condition), .fields = CONDITION_RULE_FIELDS,
     DOC("The node condition that calls for the taint: the short form of `triggers`.")},
    {"triggers", &FIELD_LIST, AT(triggers), .max = TRIGGERS_MAX, .fields = TRIGGER_FIELDS,
     .item_bytes = sizeof(struct trigger_entry),
     DOC("In place of `condition`. Any one calls for the taint, when all of its parts match.")},
    {"release", &FIELD_CHOICE, AT(release), .choices = RELEASES,
     DOC("When the taint goes: once the node has cleared, once it has cleared under a new bootID, "
         "or when a person releases it.")},
    {"debounce", &FIELD_OBJECT, .fields = DEBOUNCE,
     DOC("Waits, measured from the condition's lastTransitionTime.", .stored_default = true)},
    {"guard", &FIELD_OBJECT, .fields = GUARD,
     DOC("Stops new taints when so many nodes match that the fault is unlikely to be theirs. It "
         "never stops a removal.")},
    {"priority", &FIELD_INTEGER, AT(priority), .max = 100,
     DOC("When nodes wait for a budget, those of a higher priority go sooner.",
         .stored_default = true)},
    {"paused", &FIELD_BOOLEAN, AT(paused), DOC("While true, nothing new starts. Removals go on.")},
    {"remediations", &FIELD_OBJECT, .required = true, .fields = REMEDIATION_FIELDS,
     DOC("What is done to a node that matches. A policy with a repair step or a NoExecute taint is "
         "disruptive.")},
    {0},
};

static void complete(struct object *object, void *spec)
{
    struct policy *policy = spec;
    struct error error;
    if (object->problem == NULL && !trigger_prepare(&object->arena, policy, &error)) {
        object->problem = arena_string(&object->arena, error.message);
    }
}

#define NODES(state, text)                                  \
    {STATUS_COUNT(state "Count", text)},                    \
    {                                                       \
        STATUS_NAMES(state "Nodes", "Their names, sorted.") \
    }

static const struct field STATUS[] = {
    {STATUS_GENERATION},
    NODES("selected", "Nodes that the selector picks."),
    NODES("matched", "Selected nodes whose condition has a trigger status."),
    NODES("pending", "Matched nodes that are neither tainted nor held."),
    NODES("held", "Nodes left as they are, as their condition has no lastTransitionTime."),
    NODES("unknown", "Selected nodes whose condition is absent or Unknown."),
    NODES("remediated", "Selected nodes that are seen to have the taint."),
    NODES("vetoed", "Nodes spared by a do-not-repair annotation."),
    {"repairs", &FIELD_LIST, .fields = STATUS_REPAIR_FIELDS,
     DOC("Nodes that are in a repair step, or wait for one.")},
    {STATUS_COUNT("repairsAtOnce", "How many nodes slow start admits to the machine steps.")},
    {STATUS_COUNT("failedRepairs",
                  "Failures in a row. At 3 the policy is Stalled. Set it to 0 to resume.")},
    {"machineRepairs", &FIELD_LIST, .fields = STATUS_MACHINE_REPAIR_FIELDS,
     DOC("Nodes that slow start has admitted, until their repair has succeeded or failed.")},
    {STATUS_TRUNCATED},
    {STATUS_CONDITIONS(
        "Ready and Stalled follow kstatus. Remediating says what the policy is doing and why. "
        "SignalPresent is False when no selected node reports the condition. HeldBack and "
        "TaintClash name nodes that the policy leaves alone.")},
    {0},
};

static const struct column COLUMNS[] = {
    {"Condition", "string", .path = ".spec.condition.type"},
    {"State", "string", .path = ".status.conditions[?(@.type==\"Remediating\")].reason"},
    {"Ready", "string", .path = ".status.conditions[?(@.type==\"Ready\")].status"},
    {"Reason", "string", .path = READY_REASON_PATH},
    {"Matched", "integer", .path = ".status.matchedCount"},
    {"Remediated", "integer", .path = ".status.remediatedCount"},
    {"Unknown", "integer", .path = ".status.unknownCount"},
    {"Selected", "integer", ".status.selectedCount", .wide = true},
    {"Pending", "integer", ".status.pendingCount", .wide = true},
    {"Held", "integer", ".status.heldCount", .wide = true},
    {0},
};

static const struct crd CRD = {
    "Taints a node while it has a condition, and removes the taint when it recovers.",
    STATUS,
    COLUMNS,
    .rule = "has(self.condition) != (has(self.triggers) && size(self.triggers) > 0)",
    .message = "needs exactly one of condition and triggers",
    .has_finalizer = true,
    .in_packs = true};

/* Budgets select policies by their labels. */
const struct kind_schema KIND_POLICY_SCHEMA = {
    "spec", SPEC, sizeof(struct policy), complete, IF_SCHEMA_DOCS(&CRD), .keeps_labels = true};
