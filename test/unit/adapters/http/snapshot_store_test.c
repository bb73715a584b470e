#include <criterion/criterion.h>
#include <pthread.h>
#include <semaphore.h>

#include "adapters/http/snapshot_store.h"
#include "cmd/run/publisher.h"
#include "core/view.h"
#include "test/support/review_fixtures.h"

static struct engine *engine;
static struct snapshot_store *snapshots;
static struct publisher publisher;
static struct arena arena;

static void begin(void)
{
    engine = fixture_engine();
    snapshots = snapshot_store_new();
    publisher.snapshots = snapshots;
}

static void end(void)
{
    snapshot_store_free(snapshots);
    engine_free(engine);
    arena_fini(&arena);
}

TestSuite(snapshot_store, .init = begin, .fini = end);

static void show_node(const char *name, const char *resource_version)
{
    struct node node = {
        .name = name, .uid = name, .resource_version = resource_version, .provider_id = ""};
    fixture_feed(engine, (struct input){.type = INPUT_UPSERT_NODE, .node = &node});
}

/* The caller gets a reference of its own. */
static struct object *show_policy(void)
{
    struct object *object =
        fixture_object(KIND_POLICY, fixture_policy_json(&arena, "p", "k", "NoSchedule", ""));
    fixture_feed(
        engine, (struct input){.type = INPUT_UPSERT_OBJECT, .kind = KIND_POLICY, .object = object});
    return object;
}

static const char *published(void)
{
    const struct snapshot *snapshot = snapshot_store_acquire(snapshots);
    const char *summary = arena_format(&arena, "%zu nodes, %zu policies%s", snapshot->nodes.count,
                                       snapshot->objects[KIND_POLICY].count,
                                       snapshot->synced[KIND_POLICY] ? "" : ", unsynced");
    snapshot_store_release(snapshots, snapshot);
    return summary;
}

Test(snapshot_store, nodes_wait_their_turn_but_policies_and_a_lost_watch_show_at_once)
{
    cr_expect_str_eq(published(), "0 nodes, 0 policies, unsynced");
    cr_expect_eq(publisher_update(&publisher, engine, 1000), TIME_NEVER);
    show_node("n1", "1");
    cr_expect_eq(publisher_update(&publisher, engine, 1001), 1250);
    cr_expect_str_eq(published(), "0 nodes, 0 policies");
    cr_expect_eq(publisher_update(&publisher, engine, 1250), TIME_NEVER);
    cr_expect_str_eq(published(), "1 nodes, 0 policies");

    object_release(show_policy());
    publisher_update(&publisher, engine, 1251);
    cr_expect_str_eq(published(), "1 nodes, 1 policies");
    fixture_feed(engine,
                 (struct input){.type = INPUT_WATCH_LOST, .kind = KIND_POLICY, .message = "reset"});
    publisher_update(&publisher, engine, 1252);
    cr_expect_str_eq(published(), "1 nodes, 1 policies, unsynced");
}

Test(snapshot_store, a_heartbeat_publishes_nothing)
{
    show_node("n1", "1");
    publisher_update(&publisher, engine, 1000);
    show_node("n1", "2");
    cr_expect_eq(publisher_update(&publisher, engine, 1001), TIME_NEVER);
}

Test(snapshot_store, a_retired_one_lasts_while_it_is_read_and_is_freed_by_the_loop_alone)
{
    struct object *object = show_policy();
    publisher_update(&publisher, engine, 0);
    const struct snapshot *snapshot = snapshot_store_acquire(snapshots);
    int64_t timeout_ms = 1;
    cr_expect(!snapshot_store_acquire_next(snapshots, &snapshot, &timeout_ms));

    size_t references = object->references;
    snapshot_store_publish(snapshots, view_snapshot(engine));
    cr_expect_eq(object->references, references + 1);

    const struct snapshot *retired = snapshot;
    timeout_ms = 1;
    cr_expect(snapshot_store_acquire_next(snapshots, &snapshot, &timeout_ms) &&
              snapshot != retired);
    cr_expect_eq(object->references, references + 1);
    snapshot_store_collect(snapshots);
    cr_expect_eq(object->references, references);
    snapshot_store_release(snapshots, snapshot);
    object_release(object);
}

static sem_t returned;

/* Not NULL if the wait was refused before its timeout. */
static void *await_next(void *snapshot)
{
    const struct snapshot *held = snapshot;
    int64_t timeout_ms = 30 * SECOND_MS;
    bool came = snapshot_store_acquire_next(snapshots, &held, &timeout_ms);
    snapshot_store_release(snapshots, held);
    sem_post(&returned);
    return !came && timeout_ms > 0 ? snapshot : NULL;
}

Test(snapshot_store, readers_that_wait_cannot_take_all_of_the_servers_threads)
{
    pthread_t threads[SNAPSHOTS_WAITERS_MAX + 1];
    sem_init(&returned, 0, 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_create(&threads[i], NULL, await_next, (void *)snapshot_store_acquire(snapshots));
    }
    sem_wait(&returned);
    publisher_update(&publisher, engine, 0);
    size_t refused = 0;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        refused += result != NULL;
    }
    cr_expect_eq(refused, 1);
}
