#include "core/history/history.h"

#include <criterion/criterion.h>

#include "test/unit/core/engine_fixture.h"

static struct engine_fixture fixture;
static struct history *history;

static void lead_until(int64_t until_ms)
{
    history_observe(history, &(struct input){.type = INPUT_LEAD, .lead_until_ms = until_ms},
                    fixture.now, (struct effects){0});
}

/* The request that is sent once this much time has passed, or NULL. */
static const struct request *tick(int64_t after_ms)
{
    engine_fixture_tick(&fixture, after_ms);
    struct effects effects = history_tick(history, fixture.now);
    return effects.count > 0 ? &effects.items[0].request : NULL;
}

Test(history, a_leader_that_leads_again_lists_only_once_its_own_create_cannot_land)
{
    engine_fixture_begin(&fixture, 0);
    fixture.drains = true;
    engine_fixture_policy(&fixture, "p", 100, false);
    engine_fixture_node(&fixture, "a", true, "p");
    history = history_new(fixture.engine);
    lead_until(TIME_NEVER);
    struct reply listed = {tick(0)->id, REQUEST_HISTORY, OUTCOME_DONE, .history.next_page = ""};
    history_on_reply(history, &listed, fixture.now);
    cr_assert_null(tick(0));
    cr_assert_eq(tick(SECOND_MS)->history.verb, HISTORY_CREATE);

    lead_until(INT64_MIN);
    lead_until(TIME_NEVER);
    cr_assert_null(tick(REQUEST_TIMEOUT_MS + WRITE_TIMEOUT_MAX_MS - 1));
    cr_assert_eq(tick(1)->history.verb, HISTORY_LIST);
    history_free(history);
    engine_fixture_end(&fixture);
}
