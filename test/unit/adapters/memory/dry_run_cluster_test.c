/* The live cluster here is an in-memory one, so that the test can see that it is never written. */
#include "adapters/memory/dry_run_cluster.h"

#include <criterion/criterion.h>

#include "adapters/memory/client.h"
#include "test/support/cluster_driver.h"
#include "test/support/node_edit.h"

static struct memory_clock virtual_clock;
static struct memory_cluster *live;
static struct memory_client *client;
static struct dry_run_cluster *dry_run_cluster;
static struct cluster_port port;
static struct arena arena;

/* The node "n" and the policy "p", as the dry run's reader has seen them. */
static struct node node;
static bool node_exists;
static struct object *policy;

static void accept_input(void *context, const struct input *input)
{
    (void)context;
    bool forgets = input->type == INPUT_DELETE || input->type == INPUT_SYNC_BEGIN;
    if (input->type == INPUT_REPLY) {
        cr_assert(input->reply->outcome == OUTCOME_DONE, "%s", input->reply->message);
    } else if (input->type == INPUT_UPSERT_NODE) {
        node = node_copy(&arena, input->node);
        node_exists = true;
    } else if (forgets && input->kind == KIND_NODE) {
        node_exists = false;
    } else if (forgets || input->type == INPUT_UPSERT_OBJECT) {
        object_release(policy);
        policy = forgets ? NULL : object_retain(input->object);
    }
}

static void pump(void)
{
    port.wait(port.self, 0, (struct input_sink){.accept = accept_input});
}

static void relist(void)
{
    port.sync(port.self, KIND_NODE, false);
    port.sync(port.self, KIND_POLICY, false);
    pump();
}

static void connect_dry_run(void)
{
    live = memory_cluster_new();
    client = memory_client_new(live, &virtual_clock);
    dry_run_cluster = dry_run_cluster_new(memory_client_port(client));
    port = dry_run_cluster_port(dry_run_cluster);
    relist();
}

static void disconnect_dry_run(void)
{
    object_release(policy);
    dry_run_cluster_free(dry_run_cluster);
    memory_client_free(client);
    memory_cluster_free(live);
    arena_fini(&arena);
}

TestSuite(dry_run_cluster, .init = connect_dry_run, .fini = disconnect_dry_run);

static void simulate(struct request request)
{
    uint64_t revision = memory_cluster_revision(live);
    port.send(port.self, &request);
    pump();
    cr_assert(memory_cluster_revision(live) == revision);
}

/* Each letter is the key of a taint. */
static struct taints taints_named(const char *letters)
{
    struct taints taints = {0};
    for (; *letters != '\0'; letters++) {
        *ARENA_APPEND(&arena, &taints) = (struct taint){arena_string_sized(&arena, letters, 1), "",
                                                        TAINT_NO_SCHEDULE, TIME_UNSET};
    }
    return taints;
}

static void live_node(const char *taints, const char *pool)
{
    struct node next = node_named("n");
    next.taints = taints_named(taints);
    node_set_pair(&arena, &next.labels.pairs, "pool", pool);
    memory_cluster_put_node(live, &next);
    pump();
}

static void simulate_patch(const char *taints, const char *pool)
{
    simulate((struct request){
        .type = REQUEST_PATCH_NODE,
        .target = {KIND_NODE, "n", node.resource_version},
        .patch = {true, taints_named(taints), .labels = {&(struct pair){"pool", pool}, 1}}});
}

static bool shows(const char *taints, const char *pool)
{
    return node_exists && taints_equal(node.taints, taints_named(taints)) &&
           string_equal(labels_get(node.labels, "pool"), pool);
}

static void live_policy(size_t finalizers)
{
    static const char *names[] = {POLICY_FINALIZER};
    struct object *object = object_new(KIND_POLICY);
    object->name = "p";
    object->finalizers = (struct string_list){names, finalizers};
    memory_cluster_put_object(live, object);
    object_release(object);
    pump();
}

static void simulate_finalizers(size_t count)
{
    simulate((struct request){.type = REQUEST_SET_FINALIZERS,
                              .target = {KIND_POLICY, "p", policy->resource_version},
                              .finalizers = {(const char *[]){POLICY_FINALIZER}, count}});
}

Test(dry_run_cluster, additions_and_removals_outlast_live_updates_and_lists)
{
    live_node("ab", "old");
    simulate_patch("bc", NULL);
    live_node("abd", "old");
    cr_assert(shows("bdc", NULL));
    relist();
    cr_assert(shows("bdc", NULL));
    simulate_patch("bd", "new");
    live_node("a", "old");
    cr_assert(shows("", "new"));
}

Test(dry_run_cluster, a_later_live_write_to_the_same_key_wins)
{
    live_node("", "old");
    simulate_patch("a", "ours");
    live_node("a", "theirs");
    cr_assert(shows("a", "theirs"));
    live_node("", NULL);
    cr_assert(shows("", NULL));
}

Test(dry_run_cluster, a_node_that_is_made_again_starts_clean)
{
    live_node("", NULL);
    simulate_patch("a", "ours");
    struct node successor = node_named("n");
    successor.uid = "another";
    memory_cluster_put_node(live, &successor);
    pump();
    cr_assert(shows("", NULL));
}

static void ignore_input(void *context, const struct input *input)
{
    (void)context, (void)input;
}

Test(dry_run_cluster, what_a_list_no_longer_shows_is_gone)
{
    live_node("", NULL);
    live_policy(0);
    struct cluster_port live_port = memory_client_port(client);
    memory_cluster_remove(live, KIND_NODE, "n");
    memory_cluster_remove(live, KIND_POLICY, "p");
    live_port.wait(client, 0, (struct input_sink){.accept = ignore_input});
    cr_assert(node_exists && policy != NULL);
    live_port.sync(client, KIND_NODE, false);
    live_port.sync(client, KIND_POLICY, false);
    pump();
    cr_assert(!node_exists && policy == NULL);
}

Test(dry_run_cluster, a_would_be_finalizer_holds_a_deleted_object_and_its_successor_waits)
{
    live_policy(0);
    simulate_finalizers(1);
    const char *uid = arena_string(&arena, policy->uid);
    cr_assert(memory_cluster_delete(live, KIND_POLICY, "p"));
    live_policy(0);
    relist();
    cr_assert(policy->deleting && string_equal(policy->uid, uid));
    simulate_finalizers(0);
    cr_assert(!policy->deleting && !string_equal(policy->uid, uid) &&
              policy->finalizers.count == 0);
}

Test(dry_run_cluster, an_object_that_was_let_go_stays_gone_while_its_real_finalizer_holds_it)
{
    live_policy(1);
    cr_assert(memory_cluster_delete(live, KIND_POLICY, "p"));
    pump();
    simulate_finalizers(0);
    relist();
    cr_assert(policy == NULL && memory_cluster_object(live, KIND_POLICY, "p") != NULL);
}
