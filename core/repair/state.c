#include "core/repair/state.h"

#include "core/model/status.h"

const struct phase PHASE_PENDING = {.name = "Pending"};
const struct phase PHASE_RECOVERING = {.name = "Recovering"};
const struct phase PHASE_VERIFYING = {.name = "Verifying"};
const struct phase PHASE_VERIFIED = {.name = "Verified"};
const struct phase PHASE_FAILED = {.name = "Failed"};

bool repair_fields_need_verifying(struct record fields)
{
    return record_has(fields, FIELD_ATTEMPT) || record_has(fields, FIELD_TRIED);
}

const char *phase_name(const struct phase *phase)
{
    return phase != NULL ? phase->name : STATUS_STEP_WAITING;
}

static bool find_phase(const struct step_type *const *types, const char *name,
                       struct repair_state *state)
{
    static const struct phase *const OWN[] = {&PHASE_PENDING, &PHASE_RECOVERING, &PHASE_VERIFYING,
                                              &PHASE_VERIFIED, &PHASE_FAILED};
    for (size_t i = 0; i < COUNT_OF(OWN); i++) {
        if (string_equal(OWN[i]->name, name)) {
            state->phase = OWN[i];
            return true;
        }
    }
    for (; *types != NULL; types++) {
        for (const struct phase *phase = (*types)->phases; phase->name != NULL; phase++) {
            if (string_equal(phase->name, name)) {
                state->step = *types;
                state->phase = phase;
                return true;
            }
        }
    }
    return false;
}

bool repair_state_parse(const struct step_type *const *types, const char *text, struct arena *arena,
                        struct repair_state *state)
{
    struct record fields = {arena_string(arena, text)};
    struct repair_state read = {.node_uid = record_get(fields, "node", arena),
                                .owner_uid = record_get(fields, "policy", arena),
                                .fields = fields};
    int64_t number = 0;
    bool valid = find_phase(types, record_get(fields, "step", arena), &read) &&
                 read.node_uid[0] != '\0' && record_get_number(fields, "since", &read.since_ms) &&
                 record_get_number(fields, "failures", &number) &&
                 record_get_number(fields, "pause", &number);
    for (size_t i = 0; valid && read.step != NULL && i < COUNT_OF(read.step->required_fields);
         i++) {
        const char *name = read.step->required_fields[i];
        valid = name == NULL || record_get(fields, name, arena)[0] != '\0';
    }
    *state = valid ? read : (struct repair_state){.fields = REPAIR_FIELDS_BLANK};
    return valid;
}

const char *repair_state_format(struct record fields, const char *phase, int64_t since_ms,
                                const char *node_uid, const char *owner_uid, struct arena *arena)
{
    record_set(&fields, "step", phase, arena);
    record_set_number(&fields, "since", since_ms, arena);
    record_set(&fields, "node", node_uid, arena);
    record_set(&fields, "policy", owner_uid, arena);
    return fields.text;
}
