/* A drain of one pod, on a server that misbehaves in one way for each test. */
#include <criterion/criterion.h>
#include <string.h>

#include "cmd/simulation.h"
#include "core/view.h"
#include "test/support/cluster_driver.h"
#include "test/support/fake_objects.h"
#include "test/support/node_edit.h"

static struct simulation simulation;
static struct fake_objects fake;
static void (*fault)(const struct dynamic_request *call, struct reply *reply);
static const char *forbidden_pods; /* The start of their names, or NULL. */
static size_t node_reads;
static size_t syncs;

static const struct policy DRAINER = {
    .condition = {.type = "Sick", .triggers = 1U << CONDITION_TRUE},
    .guard = {POLICY_ABSENT, POLICY_ABSENT, ""},
    .taint = {"sick", "", TAINT_NO_SCHEDULE, TIME_UNSET},
    .steps.drain = {.present = true, .timeout_ms = POLICY_DEFAULT_DRAIN_TIMEOUT_MS},
};

static bool reads_node(const struct dynamic_request *call)
{
    return string_equal(call->resource.plural, "nodes");
}

static struct reply answer(void *self, const struct dynamic_request *call, struct arena *arena)
{
    if (call->verb == VERB_EVICT && forbidden_pods != NULL &&
        string_starts_with(call->name, forbidden_pods)) {
        return (struct reply){.outcome = OUTCOME_REJECTED, .forbidden = true, .message = "403"};
    }
    struct reply reply = fake_objects_answer(self, call, arena);
    node_reads += reads_node(call);
    if (fault != NULL) {
        fault(call, &reply);
    }
    return reply;
}

static const char *repair_message(void)
{
    struct status status =
        view_status(loop_engine(simulation.loop), KIND_POLICY, 0, 1, &fake.arena);
    cr_assert_eq(status.repairs.count, 1);
    return status.repairs.items[0].message;
}

static void count_syncs(void *self, const struct log_entry *log_entry)
{
    (void)self;
    syncs += string_equal(log_entry->message, "cache synced");
}

static void begin(void)
{
    simulation_init(&simulation, 0);
    simulation.log = (struct log_port){NULL, count_syncs};
    fake_objects_init(&fake, simulation.cluster, &simulation.clock);
    memory_cluster_dynamic_server(simulation.cluster)->answer = answer;
    fake_objects_add(&fake, FAKE_POD, "web")->item.node_name = "n1";

    struct node node = node_named("n1");
    node_set_condition(
        &fake.arena, &node,
        (struct node_condition){.type = "Sick", .transition_ms = 0, .status = CONDITION_TRUE});
    memory_cluster_put_node(simulation.cluster, &node);
    struct object *object = object_new(KIND_POLICY);
    object->name = "p";
    object->spec.policy = &DRAINER;
    memory_cluster_apply_object(simulation.cluster, object);
    object_release(object);
    simulation_start(&simulation,
                     &(struct engine_options){.status_list_limit = 10, .node_writes_max = 1});
}

static void end(void)
{
    simulation_fini(&simulation);
    fake_objects_fini(&fake);
}

TestSuite(repair_race, .init = begin, .fini = end);

static bool is_evicted(void)
{
    return partial_object_is_deleting(&fake_objects_find(&fake, FAKE_POD, "web")->item);
}

static void lose_evictions_reply(const struct dynamic_request *call, struct reply *reply)
{
    reply->outcome = call->verb == VERB_EVICT ? OUTCOME_UNKNOWN : reply->outcome;
}

/* Or a leader that stops would hand over the Lease with an eviction still on its way. */
Test(repair_race, the_engine_is_not_settled_while_a_call_might_land)
{
    fault = lose_evictions_reply;
    simulation_run_until(&simulation, WRITE_TIMEOUT_MAX_MS - 1);
    cr_assert_not(engine_is_settled(loop_engine(simulation.loop)));
    simulation_run_until(&simulation, WRITE_TIMEOUT_MAX_MS);
    cr_assert(engine_is_settled(loop_engine(simulation.loop)));
}

static void run_ahead_of_watch(const struct dynamic_request *call, struct reply *reply)
{
    if (reads_node(call)) {
        reply->answer.items.items[0].resource_version = "newer";
    }
}

Test(repair_race, a_stuck_watch_stops_the_drain_and_is_started_afresh)
{
    fault = run_ahead_of_watch;
    simulation_run_until(&simulation, 0);
    size_t first_syncs = syncs;
    simulation_run_until(&simulation, 20 * SECOND_MS);
    cr_assert_not(is_evicted());
    cr_assert_eq(syncs, first_syncs + 1);
    cr_assert_lt(node_reads, 25);
}

static void freeze_during_first_read(const struct dynamic_request *call, struct reply *reply)
{
    (void)reply;
    if (reads_node(call) && node_reads == 1) {
        memory_clock_advance_to(&simulation.clock, MINUTE_MS);
    }
}

Test(repair_race, a_read_that_a_frozen_process_finds_waiting_is_made_again)
{
    fault = freeze_during_first_read;
    simulation_run_until(&simulation, MINUTE_MS);
    cr_assert(is_evicted());
    cr_assert_eq(node_reads, 2);
}

/* As by an admission policy, or in a namespace that is being deleted. */
Test(repair_race, a_pod_whose_eviction_is_forbidden_does_not_keep_the_others)
{
    forbidden_pods = "db";
    fake_objects_add(&fake, FAKE_POD, "db")->item.node_name = "n1";
    simulation_run_until(&simulation, 0);
    cr_assert(is_evicted());
    cr_assert_str_eq(repair_message(), "cannot evict pod default/db: 403");
}

Test(repair_race, when_every_eviction_is_forbidden_the_missing_right_is_named)
{
    forbidden_pods = "";
    fake_objects_add(&fake, FAKE_POD, "db")->item.node_name = "n1";
    simulation_run_until(&simulation, 0);
    cr_assert_not_null(
        strstr(repair_message(), "403. Grant the rights of the deploy component \"drain\""));
}
