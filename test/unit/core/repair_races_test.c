/* A drain of one pod, on a server that misbehaves in one way for each test. */
#include <criterion/criterion.h>
#include <string.h>

#include "cmd/rehearsal.h"
#include "core/view.h"
#include "test/support/depot.h"
#include "test/support/node_edit.h"

static struct rehearsal rehearsal;
static struct depot depot;
static void (*mischief)(const struct call *call, struct reply *reply);
static const char *forbidden_pods; /* The start of their names, or NULL. */
static size_t node_reads;
static size_t syncs;

static const struct policy DRAINER = {
    .condition = {"Sick", 1U << TRUTH_TRUE},
    .guard = {POLICY_ABSENT, POLICY_ABSENT, ""},
    .taint = {"sick", "", TAINT_NO_SCHEDULE, TIME_UNSET},
    .drain = {.present = true, .timeout_ms = POLICY_DEFAULT_DRAIN_TIMEOUT_MS},
};

static bool reads_node(const struct call *call)
{
    return text_equal(call->place.plural, "nodes");
}

static struct reply answer(void *self, const struct call *call, struct arena *arena)
{
    if (call->verb == VERB_EVICT && forbidden_pods != NULL &&
        text_starts_with(call->name, forbidden_pods)) {
        return (struct reply){.outcome = OUTCOME_REJECTED, .forbidden = true, .message = "403"};
    }
    struct reply reply = depot_answer(self, call, arena);
    node_reads += reads_node(call);
    if (mischief != NULL) {
        mischief(call, &reply);
    }
    return reply;
}

static const char *repair_message(void)
{
    struct status status =
        view_status(loop_engine(rehearsal.loop), KIND_POLICY, 0, 1, &depot.arena);
    cr_assert_eq(status.repairs.count, 1);
    return status.repairs.items[0].message;
}

static void count_syncs(void *self, const struct notice *notice)
{
    (void)self;
    syncs += text_equal(notice->message, "cache synced");
}

static void begin(void)
{
    rehearsal_init(&rehearsal, 0);
    rehearsal.log = (struct log_port){NULL, count_syncs};
    depot_init(&depot, rehearsal.cluster, &rehearsal.clock);
    memory_cluster_call_server(rehearsal.cluster)->answer = answer;
    depot_add(&depot, WARE_POD, "web")->host = "n1";

    struct node node = node_named("n1");
    node_set_condition(&depot.arena, &node, (struct node_condition){"Sick", 0, TRUTH_TRUE});
    memory_cluster_put_node(rehearsal.cluster, &node);
    struct object *object = object_new(KIND_POLICY);
    object->name = "p";
    object->spec.policy = &DRAINER;
    memory_cluster_apply_object(rehearsal.cluster, object);
    object_release(object);
    rehearsal_start(&rehearsal,
                    &(struct engine_options){.status_list_limit = 10, .node_writes_max = 1});
}

static void end(void)
{
    rehearsal_fini(&rehearsal);
    depot_fini(&depot);
}

TestSuite(repair_race, .init = begin, .fini = end);

static bool is_evicted(void)
{
    return item_is_deleting(&depot_find(&depot, WARE_POD, "web")->item);
}

static void lose_evictions_reply(const struct call *call, struct reply *reply)
{
    reply->outcome = call->verb == VERB_EVICT ? OUTCOME_UNKNOWN : reply->outcome;
}

/* Or a leader that stops would hand over the Lease with an eviction still on its way. */
Test(repair_race, the_engine_is_not_settled_while_a_call_might_land)
{
    mischief = lose_evictions_reply;
    rehearsal_run_until(&rehearsal, REQUEST_TIMEOUT_MS - 1);
    cr_assert_not(engine_is_settled(loop_engine(rehearsal.loop)));
    rehearsal_run_until(&rehearsal, REQUEST_TIMEOUT_MS);
    cr_assert(engine_is_settled(loop_engine(rehearsal.loop)));
}

static void run_ahead_of_watch(const struct call *call, struct reply *reply)
{
    if (reads_node(call)) {
        reply->answer.items.items[0].version = "newer";
    }
}

Test(repair_race, a_stuck_watch_stops_the_drain_and_is_started_afresh)
{
    mischief = run_ahead_of_watch;
    rehearsal_run_until(&rehearsal, 0);
    size_t first_syncs = syncs;
    rehearsal_run_until(&rehearsal, 20 * SECOND_MS);
    cr_assert_not(is_evicted());
    cr_assert_eq(syncs, first_syncs + 1);
    cr_assert_lt(node_reads, 25);
}

static void freeze_during_first_read(const struct call *call, struct reply *reply)
{
    (void)reply;
    if (reads_node(call) && node_reads == 1) {
        memory_clock_advance_to(&rehearsal.clock, MINUTE_MS);
    }
}

Test(repair_race, a_read_that_a_frozen_process_finds_waiting_is_made_again)
{
    mischief = freeze_during_first_read;
    rehearsal_run_until(&rehearsal, MINUTE_MS);
    cr_assert(is_evicted());
    cr_assert_eq(node_reads, 2);
}

/* As by an admission policy, or in a namespace that is being deleted. */
Test(repair_race, a_pod_whose_eviction_is_forbidden_does_not_keep_the_others)
{
    forbidden_pods = "db";
    depot_add(&depot, WARE_POD, "db")->host = "n1";
    rehearsal_run_until(&rehearsal, 0);
    cr_assert(is_evicted());
    cr_assert_str_eq(repair_message(), "cannot evict pod default/db: 403");
}

Test(repair_race, when_every_eviction_is_forbidden_the_missing_right_is_named)
{
    forbidden_pods = "";
    depot_add(&depot, WARE_POD, "db")->host = "n1";
    rehearsal_run_until(&rehearsal, 0);
    cr_assert_not_null(strstr(repair_message(), "default/db: 403. Grant the rights"));
}
