#include <criterion/criterion.h>

#include "core/admission/rotation.h"
#include "core/base/random.h"

#define START_MS (20000 * DAY_MS)

static const struct rotation_lifetimes USUAL = {90 * DAY_MS, 1825 * DAY_MS};

static struct validity lasting(int64_t days)
{
    return (struct validity){START_MS - DAY_MS, START_MS + days * DAY_MS};
}

static enum rotation_step next(struct rotation_state state)
{
    state.first_expiry_ms = state.first_expiry_ms != 0 ? state.first_expiry_ms : TIME_NEVER;
    return rotation_next(&state, USUAL, START_MS);
}

Test(rotation, what_is_missing_or_not_yet_valid_is_made_at_once)
{
    struct validity future = {START_MS + DAY_MS, START_MS + 1000 * DAY_MS};
    cr_expect_eq(next((struct rotation_state){0}), ROTATION_ADD_AUTHORITY);
    cr_expect_eq(next((struct rotation_state){.signer = future}), ROTATION_ADD_AUTHORITY);
    cr_expect_eq(next((struct rotation_state){.signer = lasting(1000)}), ROTATION_ISSUE_LEAF);
}

Test(rotation, each_is_replaced_with_a_third_of_its_life_left_and_the_leaf_first)
{
    struct rotation_state state = {lasting(609), lasting(30), .leaf_is_by_signer = true};
    cr_expect_eq(next(state), ROTATION_NONE);
    state.signer = lasting(608);
    cr_expect_eq(next(state), ROTATION_ADD_AUTHORITY);
    state.leaf = lasting(29);
    cr_expect_eq(next(state), ROTATION_ISSUE_LEAF);
    state.signer = state.leaf; /* Signing again would gain nothing. */
    cr_expect_eq(next(state), ROTATION_ADD_AUTHORITY);
}

Test(rotation, a_new_authority_signs_once_it_is_trusted_or_nothing_is_left_to_lose)
{
    struct rotation_state state = {lasting(1825), lasting(1), .trusted_for_ms = MINUTE_MS};
    cr_expect_eq(next(state), ROTATION_NONE);
    state.trusted_for_ms = 5 * MINUTE_MS;
    cr_expect_eq(next(state), ROTATION_ISSUE_LEAF);
    cr_expect_eq(next((struct rotation_state){lasting(1825), .leaf = lasting(0)}),
                 ROTATION_ISSUE_LEAF);
}

enum {
    AUTHORITIES_MAX = 64
};

/* CAs are numbered as they are made, so a bundle is a range. */
struct bundle {
    size_t oldest;
    size_t end;
};

struct leaf {
    struct validity validity;
    size_t authority;
};

/* A Secret, a caBundle, an API server that learns of it late, and two replicas that reconcile at
 * random times. */
struct world {
    struct rotation_lifetimes lifetimes;
    int64_t now_ms;
    struct validity authorities[AUTHORITIES_MAX];
    struct bundle stored, published, trusted;
    int64_t published_ms;
    struct leaf leaf, served[2];
};

static void take_steps(struct world *world)
{
    for (int taken = 0; taken <= 4; taken++) {
        struct bundle *stored = &world->stored;
        bool is_published = stored->end == world->published.end;
        struct rotation_state state = {
            .signer = world->authorities[stored->end - 1],
            .leaf = world->leaf.validity,
            .leaf_is_by_signer = world->leaf.authority == stored->end - 1,
            .first_expiry_ms = world->authorities[stored->oldest].until_ms,
            .trusted_for_ms = is_published ? world->now_ms - world->published_ms : 0,
        };
        switch (rotation_next(&state, world->lifetimes, world->now_ms)) {
        case ROTATION_NONE:
            return;
        case ROTATION_ADD_AUTHORITY:
            cr_assert_lt(stored->end, AUTHORITIES_MAX);
            world->authorities[stored->end++] =
                rotation_authority_validity(world->lifetimes, world->now_ms);
            break;
        case ROTATION_ISSUE_LEAF:
            world->leaf =
                (struct leaf){rotation_leaf_validity(world->lifetimes, state.signer, world->now_ms),
                              stored->end - 1};
            break;
        case ROTATION_DROP_EXPIRED:
            stored->oldest++;
            break;
        }
    }
    cr_assert_fail("the steps do not end");
}

static void reconcile(struct world *world, size_t replica)
{
    take_steps(world);
    if (world->published.end != world->stored.end ||
        world->published.oldest != world->stored.oldest) {
        world->published = world->stored;
        world->published_ms = world->now_ms;
    }
    world->served[replica] = world->leaf;
}

static bool is_accepted(const struct world *world, struct leaf leaf)
{
    return world->now_ms < leaf.validity.until_ms &&
           world->now_ms < world->authorities[leaf.authority].until_ms &&
           leaf.authority >= world->trusted.oldest && leaf.authority < world->trusted.end;
}

Test(rotation, no_replica_ever_serves_what_the_api_server_would_refuse)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        int64_t leaf_ms = (int64_t)(10 + random_below(&random, 50)) * SECOND_MS;
        int64_t authority_ms = leaf_ms + (int64_t)random_below(&random, (uint64_t)(3 * leaf_ms));
        int64_t lag_ms = (int64_t)random_below(&random, 1500);
        struct world world = {{leaf_ms, authority_ms}, START_MS, .stored = {0, 1}};
        reconcile(&world, 0);
        reconcile(&world, 1);
        world.trusted = world.published;

        for (size_t turn = 0; world.now_ms < START_MS + 5 * authority_ms; turn++) {
            uint64_t period_ms = (uint64_t)rotation_period_ms(world.lifetimes);
            world.now_ms += 1 + (int64_t)random_below(&random, period_ms);
            if (world.now_ms >= world.published_ms + lag_ms) {
                world.trusted = world.published;
            }
            if (!is_accepted(&world, world.served[0]) || !is_accepted(&world, world.served[1])) {
                cr_assert_fail("seed %d, turn %zu", (int)seed, turn);
            }
            reconcile(&world, turn % 2);
        }
        cr_assert_gt(world.stored.end, 6);
        cr_assert_leq(world.stored.end - world.stored.oldest, 2);
    }
}
