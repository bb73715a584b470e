#include "core/model/budget.h"
#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/status.h"
#include "adapters/codec/schema/tzdata.h"

#define TIME_ZONE_DOC                                                                              \
    "The zone of the schedule, by its name in the tz database, such as Europe/Paris. Without it, " \
    "UTC."

static const struct field ENTRY[] = {
    {"nodes", &FIELD_AMOUNT, offsetof(struct budget_entry, nodes), .required = true,
     DOC("A count, or a percentage of the selected nodes, rounded up.")},
    {"schedule", &FIELD_STRING, offsetof(struct budget_entry, window.schedule),
     DOC("When the entry becomes active: five-field cron or a macro such as @daily. "
         "Without it the entry is always active.")},
    {"duration", &FIELD_STRING, offsetof(struct budget_entry, window.duration),
     DOC("How long the entry stays active each time, such as 8h.")},
    {"timeZone", &FIELD_STRING, offsetof(struct budget_entry, window.time_zone),
     DOC(TIME_ZONE_DOC)},
    {0},
};

static const struct field WINDOW[] = {
    {"schedule", &FIELD_STRING, offsetof(struct budget_window, schedule), .required = true,
     DOC("When the window opens: five-field cron or a macro such as @daily.")},
    {"duration", &FIELD_STRING, offsetof(struct budget_window, duration), .required = true,
     DOC("How long it stays open each time, such as 8h.")},
    {"timeZone", &FIELD_STRING, offsetof(struct budget_window, time_zone), DOC(TIME_ZONE_DOC)},
    {0},
};

static const char *const SCOPES[] = {"All", "Steps", NULL};

static const struct field SPEC[] = {
    {"nodeSelector", &FIELD_OBJECT, offsetof(struct budget, selector), .fields = SELECTOR_FIELDS,
     DOC("The nodes of the pool. Absent or empty selects all.")},
    {"policySelector", &FIELD_OBJECT, offsetof(struct budget, policy_selector),
     .fields = SELECTOR_FIELDS,
     DOC("The policies that it limits and counts, by their labels. Absent or empty selects all.")},
    {"topologyKey", &FIELD_STRING, offsetof(struct budget, topology_key),
     DOC("A node label. The limit holds for each of its values, and once for the nodes without "
         "it.")},
    {"appliesTo", &FIELD_CHOICE, offsetof(struct budget, applies_to), .choices = SCOPES,
     DOC("All limits taints and steps. Steps leaves free the taints that evict nothing.")},
    {"budgets", &FIELD_LIST, offsetof(struct budget, entries), .fields = ENTRY,
     .item_bytes = sizeof(struct budget_entry), .max = BUDGET_ENTRIES_MAX,
     .default_text = "[{\"nodes\": \"" BUDGET_DEFAULT_NODES "\"}]",
     DOC("The smallest active entry is the limit. With none active, this budget sets no limit.",
         .stored_default = true)},
    {"windows", &FIELD_LIST, offsetof(struct budget, windows), .fields = WINDOW,
     .item_bytes = sizeof(struct budget_window), .max = BUDGET_WINDOWS_MAX,
     DOC("Outside all of these, nothing that the budget applies to starts. With none, it is always "
         "open.")},
    {0},
};

/* A recording replays by the rules that it was made with, whatever tz database reads it. */
static const struct field RECORDED[] = {
    {"timeZones", &FIELD_STRING_MAP, .offset = offsetof(struct budget, zone_rules)},
    {0},
};

static void look_up_zone(struct arena *arena, const char *name, struct string_map *zone_rules)
{
    if (name[0] != '\0') {
        const char *rules = tzdata_rules(name);
        string_map_put(arena, zone_rules, name, rules != NULL ? rules : "");
    }
}

static void complete(struct object *object, void *spec)
{
    struct budget *budget = spec;
    if (budget->zone_rules.count > 0) {
        return; /* They came from a recording. */
    }
    for (size_t i = 0; i < budget->entries.count; i++) {
        look_up_zone(&object->arena, budget->entries.items[i].window.time_zone,
                     &budget->zone_rules);
    }
    for (size_t i = 0; i < budget->windows.count; i++) {
        look_up_zone(&object->arena, budget->windows.items[i].time_zone, &budget->zone_rules);
    }
}

static const struct field STATUS[] = {
    {STATUS_GENERATION},
    {STATUS_COUNT("selectedCount", "Nodes that the selector picks.")},
    {STATUS_COUNT("allowedCount",
                  "How many of them may be under remediation now, over all topology values.")},
    {STATUS_COUNT("usedCount", "How many hold a slot, for a taint or a step that it applies to.")},
    {STATUS_COUNT("waitingCount", "How many are due for a taint and wait for room.")},
    {STATUS_CONDITIONS("Ready and Stalled follow kstatus.")},
    {0},
};

static const struct column COLUMNS[] = {
    {"Selected", "integer", .path = ".status.selectedCount"},
    {"Allowed", "integer", .path = ".status.allowedCount"},
    {"Used", "integer", .path = ".status.usedCount"},
    {"Waiting", "integer", .path = ".status.waitingCount"},
    {"State", "string", .path = READY_REASON_PATH},
    {0},
};

static const struct crd CRD = {
    "Caps how many nodes of a pool are under remediation, across policies.", STATUS,
    .columns = COLUMNS};

const struct kind_schema KIND_BUDGET_SCHEMA = {
    "spec", SPEC, sizeof(struct budget), complete, IF_SCHEMA_DOCS(&CRD), .recorded = RECORDED};
