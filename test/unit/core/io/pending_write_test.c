#include "core/io/pending_write.h"

#include <criterion/criterion.h>

static void answer(struct pending_write *pending, struct engine_context *ctx, enum outcome outcome)
{
    struct reply reply = {.id = pending->request_id, .outcome = outcome, .resource_version = "2"};
    pending_write_on_reply(pending, ctx, &reply, "1");
}

/* While failures are counted, an object's warnings are taken for repetitions and not given. */
Test(pending_write, a_success_ends_the_failures_even_if_the_watch_showed_it_first)
{
    struct engine_context ctx = {.lead_until_ms = TIME_NEVER};
    struct pending_write pending = {0};
    pending_write_send(&pending, &ctx, (struct request){.type = REQUEST_WRITE_STATUS});
    answer(&pending, &ctx, OUTCOME_DEFERRED);
    cr_assert_eq(pending.failures, 1);

    ctx.now.monotonic_ms = pending_write_deadline_ms(&pending);
    pending_write_tick(&pending, &ctx, KIND_BUDGET);
    pending_write_send(&pending, &ctx, (struct request){.type = REQUEST_WRITE_STATUS});
    pending_write_on_new_version(&pending);
    answer(&pending, &ctx, OUTCOME_DONE);
    cr_assert_eq(pending.state, PENDING_NONE);
    cr_assert_eq(pending.failures, 0);
    context_fini(&ctx);
}

static int64_t retry_time_ms(struct engine_context *ctx, const char *resource_version)
{
    struct pending_write pending = {0};
    pending_write_send(&pending, ctx,
                       (struct request){.target = {KIND_NODE, "n", resource_version}});
    struct reply reply = {pending.request_id, .outcome = OUTCOME_UNKNOWN};
    pending_write_on_reply(&pending, ctx, &reply, resource_version);
    return pending_write_deadline_ms(&pending);
}

/* Or a release that writes statuses at other times would retry a node's patch at another time. */
Test(pending_write, the_jitter_of_one_write_does_not_depend_on_which_others_failed)
{
    CLEANUP(context_fini) struct engine_context ctx = {.lead_until_ms = TIME_NEVER};
    int64_t first_ms = retry_time_ms(&ctx, "1");
    cr_assert_neq(retry_time_ms(&ctx, "2"), first_ms);
    cr_assert_eq(retry_time_ms(&ctx, "1"), first_ms);
}
