#include "core/io/request.h"

#include <criterion/criterion.h>

Test(request, a_write_lands_before_the_next_leader_may_start)
{
    const int64_t lead_until_ms = 10 * SECOND_MS;
    for (int64_t now_ms = 0; now_ms < lead_until_ms; now_ms++) {
        struct request request = {0};
        request_set_deadlines(&request, now_ms, lead_until_ms);
        cr_assert(request.expires_ms > now_ms && request.expires_ms <= lead_until_ms);
        cr_assert_leq(request.expires_ms + request_timeout_ms(&request), 15 * SECOND_MS);
        /* A leader that renews every 2 s outlasts a webhook's default timeout. */
        cr_assert(now_ms > 2500 || request.timeout_ms >= 10500);
    }
}

Test(request, without_an_election_a_write_gets_the_longest_timeout)
{
    struct request request = {0};
    request_set_deadlines(&request, 7, TIME_NEVER);
    cr_assert_eq(request.timeout_ms, WRITE_TIMEOUT_MAX_MS);
    cr_assert_eq(request.expires_ms, 7 + REQUEST_TIMEOUT_MS);
}
