#include <criterion/criterion.h>

#include "test/contract/client.h"

TestSuite(leases, .init = contract_client_open, .fini = contract_client_close);

static struct lease lease_of(const char *holder, const char *resource_version)
{
    return (struct lease){"default",
                          client.name,
                          resource_version,
                          holder,
                          .duration_s = 15,
                          .acquired_ms = 1767225600123,
                          .renewed_ms = 1767225601456,
                          .transitions = 2};
}

static struct reply get(void)
{
    return contract_client_ask(
        (struct request){.type = REQUEST_GET_LEASE, .lease = lease_of("", "")});
}

static struct reply put(struct lease lease)
{
    return contract_client_ask((struct request){.type = REQUEST_PUT_LEASE, .lease = lease});
}

Test(leases, a_lease_is_absent_until_made_and_then_reads_back_as_written)
{
    EXPECT_OUTCOME(get(), OUTCOME_GONE);
    struct lease written = lease_of("a", "");
    struct reply made = put(written);
    EXPECT_OUTCOME(made, OUTCOME_DONE);

    struct lease read = get().lease;
    cr_assert_str_eq(read.resource_version, made.lease.resource_version);
    cr_assert_str_eq(read.resource_version, made.resource_version);
    cr_assert_str_eq(read.holder, "a");
    cr_assert(read.duration_s == written.duration_s && read.transitions == written.transitions);
    cr_assert(read.acquired_ms == written.acquired_ms && read.renewed_ms == written.renewed_ms);
}

Test(leases, of_two_candidates_only_the_first_makes_or_takes_it)
{
    const char *resource_version = put(lease_of("a", "")).resource_version;
    EXPECT_OUTCOME(put(lease_of("b", "")), OUTCOME_CONFLICT);
    /* The server goes by the version alone, whoever holds the Lease. */
    EXPECT_OUTCOME(put(lease_of("b", resource_version)), OUTCOME_DONE);
    EXPECT_OUTCOME(put(lease_of("c", resource_version)), OUTCOME_CONFLICT);
    cr_assert_str_eq(get().lease.holder, "b");
}

Test(leases, an_unchanged_lease_keeps_its_version_and_a_released_one_has_no_holder)
{
    const char *resource_version = put(lease_of("a", "")).resource_version;
    cr_assert_str_eq(put(lease_of("a", resource_version)).resource_version, resource_version);
    EXPECT_OUTCOME(put(lease_of("", resource_version)), OUTCOME_DONE);
    cr_assert_str_eq(get().lease.holder, "");
}

Test(leases, a_lease_that_was_deleted_is_made_again_by_its_renewal)
{
    EXPECT_OUTCOME(put(lease_of("a", "7")), OUTCOME_DONE);
    cr_assert_str_eq(get().lease.holder, "a");
}
