/* Plays each case once for every write in it, twice over: the operator is killed just before that
 * write leaves, or just after it has landed. The outcome must be as if it had lived. */
#include <inttypes.h>

#include "test/sim/repair_agent.h"
#include "test/sim/repair_log.h"
#include "test/sim/run.h"
#include "test/sim/workload.h"
#include "test/support/node_edit.h"

#define SICK_NODE "n1"
#define RUN_MS (6 * MINUTE_MS)

enum {
    WRITES_MAX = 60
};

enum node_event {
    NODE_STAYS_SICK,
    NODE_RECOVERS,
    NODE_VETOED,
    NODE_DELETED,
    NODE_REBOOTS,
    NODE_REBOOTS_IN_VAIN,
};

struct kill_case {
    const char *name;
    bool reboot, external, replace;
    enum new_machine new_machine;
    enum node_event event; /* What happens to the node as its record comes to `at`. */
    enum record_phase at;
    bool after_mark; /* The event comes once the node's Machine is marked for deletion instead. */

    enum record_phase ends_at;
    size_t evictions, reboots, remediations, replicas_added;
    int64_t failed_repairs;
    bool original_goes;
};

static const struct kill_case CASES[] = {
    {"drain", .ends_at = PHASE_DRAINED, .evictions = 2},
    {"drain, recovery", .event = NODE_RECOVERS, .at = PHASE_DRAINING},
    {"external, timeout", .external = true, .ends_at = PHASE_FAILED, .evictions = 2,
     .remediations = 1, .failed_repairs = 1},
    {"external, recovery", .external = true, .event = NODE_RECOVERS, .at = PHASE_REQUESTED,
     .evictions = 2, .remediations = 1},
    {"external, early recovery", .external = true, .event = NODE_RECOVERS, .at = PHASE_REQUESTING,
     .evictions = 2},
    {"external, node deleted", .external = true, .event = NODE_DELETED, .at = PHASE_REQUESTED,
     .evictions = 2, .remediations = 1},
    {"replace", .replace = true, .evictions = 2, .replicas_added = 1, .original_goes = true},
    {"replace, failure", .replace = true, .new_machine = NEW_MACHINE_NEVER, .ends_at = PHASE_FAILED,
     .replicas_added = 3, .failed_repairs = 1},
    {"replace, recovery", .replace = true, .event = NODE_RECOVERS, .at = PHASE_PROVISIONING,
     .replicas_added = 1},
    {"replace, late recovery", .replace = true, .event = NODE_RECOVERS, .at = PHASE_RETIRING,
     .evictions = 2, .replicas_added = 1},
    {"replace, recovery after the mark", .replace = true, .event = NODE_RECOVERS,
     .after_mark = true, .evictions = 2, .replicas_added = 1},
    {"replace, veto", .replace = true, .event = NODE_VETOED, .at = PHASE_VACATING,
     .replicas_added = 1},
    {"replace, node deleted", .replace = true, .event = NODE_DELETED, .at = PHASE_PROVISIONING,
     .replicas_added = 1},
    {"reboot", .reboot = true, .event = NODE_REBOOTS, .at = PHASE_REBOOTING, .evictions = 2,
     .reboots = 1},
    {"reboot, no agent", .reboot = true, .ends_at = PHASE_FAILED, .evictions = 2,
     .failed_repairs = 1},
    {"reboot, veto", .reboot = true, .event = NODE_VETOED, .at = PHASE_REBOOTING,
     .ends_at = PHASE_PENDING, .evictions = 2},
    {"the whole ladder", .reboot = true, .external = true, .replace = true,
     .event = NODE_REBOOTS_IN_VAIN, .at = PHASE_REBOOTING, .evictions = 2, .reboots = 1,
     .remediations = 1, .replicas_added = 1, .original_goes = true},
};

/* Consecutive seeds count through the cases, then before and after, then the writes. */
static const struct kill_case *case_of(const struct world *world)
{
    return &CASES[world->seed % COUNT_OF(CASES)];
}

static bool is_kill_point(struct world *world, const struct request *request, bool after)
{
    uint64_t point = world->seed / COUNT_OF(CASES);
    bool writes = request->type != REQUEST_DYNAMIC || verb_writes(request->call.verb);
    return writes && (point % 2 == 1) == after &&
           world->repair_log->writes++ == point / 2 % WRITES_MAX;
}

static void kill_before(struct world *world, const struct inflight_request *sent)
{
    if (is_kill_point(world, &sent->request, false)) {
        sent->sender->cut_off_until_ms = TIME_NEVER;
        sent->sender->dies_ms = world_now_ms(world);
        world_reach(world, "kills before a write");
    }
}

static void play_event(struct world *world)
{
    struct node node = *memory_cluster_node(world->cluster, SICK_NODE);
    if (case_of(world)->event == NODE_DELETED) {
        memory_cluster_remove(world->cluster, KIND_NODE, SICK_NODE);
        return;
    }
    if (case_of(world)->event >= NODE_REBOOTS) {
        repair_agent_run(world, SICK_NODE, case_of(world)->event == NODE_REBOOTS);
        return;
    }
    if (case_of(world)->event == NODE_RECOVERS) {
        workload_report(world, &node, "Sick", false);
    } else {
        node_set_pair(&world->scratch, &node.annotations, ANNOTATION_VETO, "true");
    }
    memory_cluster_put_node(world->cluster, &node);
}

static bool is_event_due(struct world *world, const struct request *landed)
{
    const struct kill_case *played = case_of(world);
    if (played->after_mark) {
        return request_is_call(landed, VERB_PATCH, FAKE_MACHINE) &&
               string_equal(landed->call.name, "m-" SICK_NODE);
    }
    return played->event != NODE_STAYS_SICK && landed->type == REQUEST_PATCH_NODE &&
           repair_log_record(world, memory_cluster_node(world->cluster, SICK_NODE)).phase ==
               played->at;
}

static void kill_after(struct world *world, const struct inflight_request *sent,
                       const struct node *before)
{
    (void)before;
    if (is_kill_point(world, &sent->request, true) && sent->sender != NULL) {
        sent->sender->dies_ms = world_now_ms(world);
        world_reach(world, "kills after a write");
    }
    if (is_event_due(world, &sent->request)) {
        play_event(world);
    }
}

static void populate(struct world *world)
{
    static const char *const NODES[] = {"n0", SICK_NODE, "n2"};
    static const char *const PODS[] = {"pod-a", "pod-b"};
    const struct kill_case *played = case_of(world);
    TRACE(world, "the case is \"%s\"", played->name);
    for (size_t i = 0; i < COUNT_OF(NODES); i++) {
        workload_put_node(world, NODES[i], string_equal(NODES[i], SICK_NODE), TIME_UNSET);
    }
    repair_log_open(world);
    world->fake->new_machine = played->new_machine;
    for (size_t i = 0; i < COUNT_OF(PODS); i++) {
        struct fake_object *pod = fake_objects_add(world->fake, FAKE_POD, PODS[i]);
        pod->item.node_name = SICK_NODE;
        pod->item.grace_s = 2;
    }
    struct policy *policy = repair_policy_new(world, POLICY_KEY_PREFIX "a");
    policy->steps.drain.present = true;
    policy->steps.reboot.present = played->reboot;
    policy->steps.external.present = played->external;
    policy->steps.replace.present = played->replace;
    policy->steps.replace.timeout_ms =
        played->new_machine == NEW_MACHINE_NEVER ? 20 * SECOND_MS : MINUTE_MS;
    repair_policy_apply(world, "policy-a", policy);
}

static void judge_outcome(struct world *world)
{
    const struct kill_case *played = case_of(world);
    const struct repair_log *repair_log = world->repair_log;
    enum record_phase phase =
        repair_log_record(world, memory_cluster_node(world->cluster, SICK_NODE)).phase;
    bool original_went = fake_objects_find(world->fake, FAKE_MACHINE, "m-" SICK_NODE) == NULL;
    if (phase != played->ends_at || repair_log->evictions != played->evictions ||
        repair_log->remediations != played->remediations ||
        original_went != played->original_goes ||
        repair_log->replicas_added != played->replicas_added) {
        world_fail(world,
                   "\"%s\" ends at %s with %zu evictions, %zu remediations, %zu replicas added and "
                   "the original %s",
                   played->name, record_phase_name(phase), repair_log->evictions,
                   repair_log->remediations, repair_log->replicas_added,
                   original_went ? "gone" : "kept");
    }
    int64_t failed = status_count(&memory_cluster_object_at(world->cluster, KIND_POLICY, 0)->status,
                                  "failedRepairs");
    if (repair_log->reboots != played->reboots || failed != played->failed_repairs) {
        world_fail(world, "\"%s\" ends with %zu reboots and %" PRId64 " failed repairs",
                   played->name, repair_log->reboots, failed);
    }
    if (world->fake->objects[FAKE_REMEDIATION].count > 0 ||
        repair_log_deployment(world)->item.replicas != repair_log->replicas) {
        world_fail(world, "\"%s\" strands a remediation or a replica", played->name);
    }
}

static void play(struct world *world)
{
    CHECKS_CALL(populate, world)
    run_until(world, RUN_MS);
    judge_outcome(world);
    repair_log_close(world);
    CHECKS_CALL(judge_settled, world)
    if (world->repair_log->writes > WRITES_MAX) {
        world_fail(world, "\"%s\" has %zu writes, so its last are never killed at",
                   case_of(world)->name, world->repair_log->writes);
    }
}

static const struct check KILL_POINTS = {
    .populate = populate,
    .judge_request = kill_before,
    .judge_write = kill_after,
    .milestones = {"kills before a write", "kills after a write"},
};

static const struct check *const CHECKS[] = {
    &POLICY_INVARIANTS,
    &REPAIR_ACT_INVARIANTS,
    &REPAIR_STEP_INVARIANTS,
    &REPAIR_PACE_INVARIANTS,
    &REPAIR_LADDER_INVARIANTS,
    &KILL_POINTS,
    NULL,
};

const struct suite KILL_SUITE = {"kills", CHECKS, play, COUNT_OF(CASES) * 2 * WRITES_MAX,
                                 &KILL_POINTS};
