#include "adapters/codec/object/disruption_budget_json.h"

#define BUDGET(member) .offset = offsetof(struct disruption_budget, member)

static const struct field BUDGET_METADATA[] = {
    {"namespace", &FIELD_STRING, BUDGET(namespace), .default_text = "default"},
    {"name", &FIELD_STRING, BUDGET(name)},
    {"generation", &FIELD_INTEGER, BUDGET(generation)},
    {0},
};

static const struct field BUDGET_SPEC[] = {
    {"selector", &FIELD_OBJECT, BUDGET(selector), .fields = SELECTOR_FIELDS,
     .presence = FIELD_PRESENCE(struct disruption_budget, has_selector)},
    {"minAvailable", &FIELD_AMOUNT, BUDGET(min_available), .check = disruption_check_amount},
    {"maxUnavailable", &FIELD_AMOUNT, BUDGET(max_unavailable), .check = disruption_check_amount},
    {"unhealthyPodEvictionPolicy", &FIELD_STRING, BUDGET(unhealthy_pod_policy)},
    {0},
};

static const struct field BUDGET_STATUS[] = {
    {"observedGeneration", &FIELD_INTEGER, BUDGET(observed_generation)},
    {"expectedPods", &FIELD_INTEGER, BUDGET(counts.expected), .max = INT32_MAX},
    {"currentHealthy", &FIELD_INTEGER, BUDGET(counts.healthy), .max = INT32_MAX},
    {"disruptionsAllowed", &FIELD_INTEGER, BUDGET(allowed), .max = INT32_MAX,
     .presence = FIELD_PRESENCE(struct disruption_budget, has_allowed)},
    {0},
};

static const struct field BUDGET_FIELDS[] = {
    {"metadata", &FIELD_OBJECT, .fields = BUDGET_METADATA},
    {"spec", &FIELD_OBJECT, .fields = BUDGET_SPEC},
    {"status", &FIELD_OBJECT, .fields = BUDGET_STATUS},
    {0},
};

bool disruption_budget_from_json(const json_t *json, struct arena *arena,
                                 struct disruption_budget *budget, struct error *error)
{
    *budget = (struct disruption_budget){0};
    return schema_read(BUDGET_FIELDS, json, "", SCHEMA_LENIENT, arena, budget, error);
}

json_t *disruption_budget_to_json(const struct disruption_budget *budget)
{
    return schema_write(BUDGET_FIELDS, budget);
}
