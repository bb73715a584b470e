#include <criterion/criterion.h>
#include <string.h>

#include "core/trigger/spec.h"

/* The error for a policy whose second trigger has this reason and message, or "". */
static struct error prepare(const char *reason, const char *message)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *reasons[] = {"Fine", reason};
    struct condition_rule rule = {.type = "Sick", .reasons = {reasons, 2}, .message = message};
    struct trigger_entry entries[] = {{.enter_ms = 0}, {.conditions = {&rule, 1}}};
    struct policy policy = {.triggers = {entries, 2}};
    struct error error = {0};
    return trigger_prepare(&arena, &policy, &error) ? (struct error){0} : error;
}

static void expect_refused(struct error error, const char *path, const char *cause)
{
    cr_expect(string_starts_with(error.message, path), "%s", error.message);
    cr_expect_not_null(strstr(error.message, cause), "%s", error.message);
}

Test(trigger_spec, usual_patterns_are_taken)
{
    cr_expect_str_empty(
        prepare("NvidiaXID(74|79)Error", "error.*on (sd|nvme)\\w+.*failed").message);
}

Test(trigger_spec, a_wrong_pattern_is_refused_with_its_path)
{
    expect_refused(prepare("a(", ""), "spec.triggers[1].conditions[0].reasons[1]", "parenthesis");
    expect_refused(prepare("a", "a)(b"), "spec.triggers[1].conditions[0].message", "parenthesis");
}

Test(trigger_spec, a_costly_pattern_is_refused_with_its_path)
{
    expect_refused(prepare("(x+)+", ""), "spec.triggers[1].conditions[0].reasons[1]", "too costly");
    expect_refused(prepare("a", "(\\w+\\s?)+$"), "spec.triggers[1].conditions[0].message",
                   "too costly");
}
