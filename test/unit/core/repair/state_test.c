/* The texts here are what released operators have left on clusters, so they must never change. */
#include <criterion/criterion.h>

#include "core/base/instant.h"
#include "core/remediation/repair_tainted_at.h"
#include "core/repair/state.h"
#include "core/repair/steps/replacement_state.h"
#include "core/repair/steps/table.h"
#include "test/support/node_edit.h"

#define DRAINING "v1;step=Draining;since=1767225600000;node=n-uid;policy=p-uid;failures=0;pause=0"
#define COOLING                                                                             \
    "v1;step=Cooling;since=5;node=n-uid;policy=p-uid;failures=2;pause=1800000;apiVersion=;" \
    "kind=MachineDeployment;namespace=default;name=workers"
#define REPLACEMENT \
    "v1;nodeName=n1;node=n-uid;policy=p-uid;machine=m-1;replicas=3;since=7;before=m-1,m-2"
#define TAINTED "v1;node=n-uid;taint:example.com/a=1000;taint:example.com/ab=2000"

static struct arena arena;

static void end(void)
{
    arena_fini(&arena);
}

static const char *rewritten(const struct repair_state *state)
{
    return repair_state_format(state->fields, state->phase->name, state->since_ms, state->node_uid,
                               state->owner_uid, &arena);
}

TestSuite(repair_state, .fini = end);

Test(repair_state, a_repair_reads_and_writes_as_in_version_1)
{
    struct repair_state state;
    cr_assert(repair_state_parse(STEP_TYPES, DRAINING, &arena, &state));
    cr_assert_str_eq(state.phase->name, "Draining");
    cr_assert_str_eq(repair_state_format(REPAIR_FIELDS_BLANK, "Draining", 1767225600000, "n-uid",
                                         "p-uid", &arena),
                     DRAINING);
    cr_assert_eq(state.since_ms, 1767225600000);
    cr_assert_str_eq(rewritten(&state), DRAINING);

    cr_assert(repair_state_parse(STEP_TYPES, COOLING, &arena, &state));
    cr_assert_str_eq(state.step->name, "replace");
    cr_assert_str_eq(state.node_uid, "n-uid");
    cr_assert_str_eq(state.owner_uid, "p-uid");
    cr_assert_str_eq(record_get(state.fields, "name", &arena), "workers");
    cr_assert_str_eq(rewritten(&state), COOLING);
}

Test(repair_state, every_step_keeps_its_name)
{
    static const char *const NAMES[] = {
        "Draining", "Drained",  "Requesting", "Requested", "Withdrawing", "Scaling", "Provisioning",
        "Vacating", "Retiring", "Replaced",   "Reverting", "Cooling",     "Failed"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct repair_state state;
        const char *text = arena_format(
            &arena, "v1;step=%s;since=1;node=n;policy=p;failures=0;pause=0;namespace=a;name=b",
            NAMES[i]);
        cr_assert(repair_state_parse(STEP_TYPES, text, &arena, &state), "%s", text);
        cr_assert_str_eq(state.phase->name, NAMES[i]);
    }
}

Test(repair_state, a_field_from_a_later_release_is_kept)
{
    struct repair_state state;
    cr_assert(repair_state_parse(STEP_TYPES, DRAINING ";colour=blue", &arena, &state));
    record_set_number(&state.fields, "failures", 12, &arena);
    cr_assert_str_eq(repair_state_format(state.fields, "Drained", 7, "n", "p", &arena),
                     "v1;step=Drained;since=7;node=n;policy=p;failures=12;pause=0;colour=blue");
}

Test(repair_state, what_is_damaged_or_of_another_version_is_refused)
{
    static const char *const TEXTS[] = {
        "",
        "v1;",
        "v2;step=Draining;since=1;node=n;policy=p;failures=0;pause=0",
        "v11;step=Draining;since=1;node=n;policy=p;failures=0;pause=0",
        "v1;step=Waiting;since=1;node=n;policy=p;failures=0;pause=0",
        "v1;step=Dancing;since=1;node=n;policy=p;failures=0;pause=0",
        "v1;step=Draining;since=-1;node=n;policy=p;failures=0;pause=0",
        "v1;step=Draining;since=99999999999999999999;node=n;policy=p;failures=0;pause=0",
        "v1;step=Draining;since=1;policy=p;failures=0;pause=0",
        "v1;step=Retiring;since=1;node=n;policy=p;failures=0;pause=0",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        struct repair_state state;
        cr_assert_not(repair_state_parse(STEP_TYPES, TEXTS[i], &arena, &state), "%s", TEXTS[i]);
    }
}

Test(repair_state, a_replacement_reads_and_writes_as_in_version_1)
{
    struct replacement_state state;
    cr_assert(replacement_state_parse(REPLACEMENT, &arena, &state));
    cr_assert(state.replicas == 3 && state.machines_before.count == 2);
    cr_assert_str_eq(state.node_name, "n1");
    cr_assert_str_eq(state.node_uid, "n-uid");
    cr_assert_str_eq(state.old_machine, "m-1");
    cr_assert_str_eq(replacement_state_format(&state, &arena), REPLACEMENT);
}

/* Without its list every Machine would count as new, and one of them as the replacement. */
Test(repair_state, a_replacement_that_is_cut_short_is_refused)
{
    struct replacement_state state;
    const char *text = "v1;nodeName=n1;node=n-uid;policy=p-uid;machine=m-1;replicas=3;since=7";
    cr_assert_not(replacement_state_parse(text, &arena, &state));
}

Test(repair_state, a_replacement_that_names_no_machine_is_refused)
{
    struct replacement_state state;
    const char *text = "v1;nodeName=n1;node=n-uid;policy=p-uid;replicas=3;since=7;before=m-1,,m-2";
    cr_assert_not(replacement_state_parse(text, &arena, &state));
}

Test(repair_state, the_times_of_taints_read_as_in_version_1)
{
    struct node node = node_named("n1");
    node.uid = "n-uid";
    node_set_pair(&arena, &node.annotations, ANNOTATION_TAINTED, TAINTED);
    cr_assert_eq(tainted_at_read(&node, "example.com/a"), 1000);
    cr_assert_eq(tainted_at_read(&node, "example.com/ab"), 2000);
    cr_assert_eq(tainted_at_read(&node, "example.com/b"), TIME_UNSET);
    node.uid = "another";
    cr_assert_eq(tainted_at_read(&node, "example.com/a"), TIME_UNSET);
}

Test(repair_state, no_two_phases_share_a_name)
{
    struct string_list names = {0};
    for (const struct step_type *const *step = STEP_TYPES; *step != NULL; step++) {
        for (const struct phase *phase = (*step)->phases; phase->name != NULL; phase++) {
            cr_assert_not(string_list_contains(names, phase->name), "%s", phase->name);
            cr_assert_eq(phase->run != NULL, phase->result == STEP_RUNNING, "%s", phase->name);
            *ARENA_APPEND(&arena, &names) = phase->name;
        }
    }
}
