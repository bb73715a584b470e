#include "core/repair/steps/replace_surge.h"

#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/repair/live_read.h"
#include "core/repair/slow_start.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain.h"
#include "core/repair/steps/drain_cordon.h"
#include "core/repair/steps/replace_drain.h"
#include "core/repair/steps/replace_phases.h"
#include "core/repair/steps/replica_return.h"

enum {
    ATTEMPTS_MAX = 3
};

#define FIELD_FAILURES "failures" /* Replacements that never became healthy. */
#define FIELD_COOLING "pause"     /* How long Cooling lasts. */
#define FIELD_HELD "held"         /* Cluster API is paused, so Provisioning's time does not run. */

static int64_t failures_of(const struct repair *repair)
{
    return record_number(repair->state.fields, FIELD_FAILURES, 0);
}

/* The record names the MachineDeployment, so that it is found after the node has gone. */
static struct record with_deployment(const struct repair *repair,
                                     const struct partial_object *deployment)
{
    struct arena *arena = &repair->ctx->arena;
    struct record fields = repair->state.fields;
    record_set_number(&fields, FIELD_COOLING, 0, arena);
    record_remove(&fields, FIELD_HELD, arena);
    record_set(&fields, "apiVersion", "", arena);
    record_set(&fields, "kind", "MachineDeployment", arena);
    record_set(&fields, "namespace", deployment->namespace, arena);
    record_set(&fields, "name", deployment->name, arena);
    return fields;
}

static bool read_deployment(struct repair *repair, struct machine_deployment *md)
{
    return machine_deployment_read(repair, repair_field(repair, "namespace"),
                                   repair_field(repair, "name"), md);
}

void replace_surge_begin(struct repair *repair)
{
    struct machine_deployment md;
    struct node_machine own;
    int64_t now_ms = repair->ctx->now.wall_ms;
    bool is_read = machine_deployment_read_own(repair, &md, &own);
    if (!is_read && repair_awaits_call(repair)) {
        return;
    }
    if (is_read && own.blocker.kind == MACHINE_BLOCKER_NONE) {
        repair->waiting_since_ms = TIME_NEVER;
        repair_advance(repair, REPLACE_SCALING, with_deployment(repair, md.deployment));
        return;
    }
    if (is_read) { /* Otherwise a read has failed, and has been reported. */
        machine_blocker_report(repair, own.blocker);
    }
    repair->waiting_since_ms = own.blocker.kind == MACHINE_BLOCKER_QUEUE
                                   ? now_ms
                                   : min_i64(repair->waiting_since_ms, now_ms);
    if (own.blocker.kind == MACHINE_BLOCKER_PERMANENT ||
        now_ms - repair->waiting_since_ms >= repair->owner.steps->replace.timeout_ms) {
        replace_drain_begin(repair);
    }
}

void replace_surge_strand(struct repair *repair)
{
    struct machine_deployment md;
    struct node_machine own;
    if (repair_has_lost_taint(repair) ||
        (repair->owner.valid && repair->owner.steps->replace.strategy != REPLACE_SURGE_FIRST)) {
        repair_cancel_step(repair);
    } else if (!repair_is_eligible(repair) || !machine_deployment_read_own(repair, &md, &own)) {
        return;
    } else if (own.blocker.kind == MACHINE_BLOCKER_PERMANENT) {
        repair_fail_step(repair, "%s", own.blocker.message);
    } else if (own.blocker.kind != MACHINE_BLOCKER_NONE) {
        machine_blocker_report(repair, own.blocker);
    } else if (slow_start_readmits(repair)) {
        repair_advance(repair, REPLACE_SCALING, with_deployment(repair, md.deployment));
    }
}

static bool is_called_off(const struct repair *repair)
{
    return repair->claim.eligibility == REPAIR_DONE ||
           repair->claim.eligibility == REPAIR_BLOCKED || !repair->owner.steps->replace.present;
}

/* A cordon that an earlier step has set is not the replacement's to lift. */
static struct record without_own_cordon(const struct repair *repair)
{
    bool drained_before = repair->owner.valid &&
                          step_is_taken(repair->host->step_types, repair->owner.steps, &DRAIN_STEP);
    return drained_before ? repair->state.fields : cordon_release(repair, repair->state.fields);
}

void replace_surge_call_off(struct repair *repair)
{
    const char *why = repair->claim.eligibility != REPAIR_ELIGIBLE
                          ? repair->claim.reason
                          : "the policy no longer asks for it";
    repair_defer_event(repair, REASON_REPLACEMENT_CANCELLED,
                       "not replaced, since %s; any extra replica is given back",
                       repair_ending(repair) == ENDING_ABORTED ? "the drain has timed out" : why);
    repair_advance(repair, REPLACE_REVERTING, without_own_cordon(repair));
}

static void fail_attempt(struct repair *repair, const char *why)
{
    struct arena *arena = &repair->ctx->arena;
    struct record fields = without_own_cordon(repair);
    int64_t failures = min_i64(failures_of(repair) + 1, ATTEMPTS_MAX);
    record_set_number(&fields, FIELD_FAILURES, failures, arena);
    record_set_number(&fields, FIELD_COOLING,
                      repair->owner.steps->replace.timeout_ms << (failures - 1), arena);
    repair_defer_event(repair, REASON_REPLACEMENT_FAILED,
                       "attempt %d of %d failed: %s. The original is kept", (int)failures,
                       ATTEMPTS_MAX, why);
    repair_advance(repair, REPLACE_REVERTING, fields);
}

/* With the record on the MachineDeployment. */
static void finish_scaling(struct repair *repair, const struct machine_deployment *md)
{
    if (!md->in_topology || md->replicas != md->state.replicas - 1) {
        repair_defer_event(repair, REASON_REPLACEMENT_REQUESTED,
                           "added a replica to %s, to replace Machine %s", md->title,
                           md->state.old_machine);
        repair_advance_to(repair, REPLACE_PROVISIONING);
    } else if (live_read_is_eligible(repair)) {
        replica_patch_topology(repair, md, 1);
    }
}

void replace_surge_scale(struct repair *repair)
{
    struct machine_deployment md;
    struct node_machine own;
    if (is_called_off(repair) || repair_has_lost_taint(repair)) {
        replace_surge_call_off(repair);
        return;
    }
    if (!read_deployment(repair, &md)) {
        return;
    }
    if (md.has_our_replica) {
        finish_scaling(repair, &md);
        return;
    }
    if (!repair_is_eligible(repair) || !machine_deployment_read_own(repair, &md, &own)) {
        return;
    }
    if (own.blocker.kind != MACHINE_BLOCKER_NONE ||
        !string_equal(md.deployment->namespace, repair_field(repair, "namespace")) ||
        !string_equal(md.deployment->name, repair_field(repair, "name"))) {
        replace_surge_begin(repair);
    } else if (!replica_lift_mark(repair, &md, NULL) && live_read_is_eligible(repair)) {
        /* The MachineDeployment is at rest, so a mark of ours was left over from a scale-down that
         * missed it. */
        replica_add(repair, &md, own.object);
    }
}

/* In a small group it can be the new node that trips the guard, if only while it starts. Turning
 * back at once would make and destroy Machines without end, so it gets its time and costs an
 * attempt. */
static bool may_wait_out_guard(const struct repair *repair)
{
    return string_equal(repair->state.phase->name, REPLACE_PROVISIONING) &&
           repair->claim.guard_tripped;
}

/* Every phase that holds the extra replica begins with this. False if the caller must return. */
static bool read_with_replica(struct repair *repair, struct machine_deployment *md)
{
    if (is_called_off(repair) && !may_wait_out_guard(repair)) {
        replace_surge_call_off(repair);
        return false;
    }
    if (!read_deployment(repair, md)) {
        return false;
    }
    if (!replica_is_intact(md)) {
        fail_attempt(repair,
                     arena_format(&repair->ctx->arena,
                                  "someone else took the extra replica of %s away", md->title));
        return false;
    }
    return true;
}

/* The replacement, if it is healthy, the node eligible and Cluster API not paused. Otherwise the
 * caller must return: the repair waits until `since_ms` plus the timeout, and then turns back. */
static const struct cached_node *
await_replacement(struct repair *repair, const struct machine_deployment *md, int64_t since_ms)
{
    struct arena *arena = &repair->ctx->arena;
    struct machine_blocker pause = machine_deployment_pause(md, arena);
    const char *why = NULL;
    const struct cached_node *healthy = replica_healthy_node(repair, md, &why);
    if (pause.kind != MACHINE_BLOCKER_NONE) {
        repair->waiting_since_ms = TIME_NEVER;
        machine_blocker_report(repair, pause);
        return NULL;
    }
    if (healthy != NULL && repair->claim.eligibility == REPAIR_ELIGIBLE) {
        repair->waiting_since_ms = TIME_NEVER;
        return healthy;
    }
    int64_t timeout_ms = repair->owner.steps->replace.timeout_ms;
    int64_t now_ms = repair->ctx->now.wall_ms;
    repair->waiting_since_ms = min_i64(repair->waiting_since_ms, since_ms);
    int64_t until_ms = repair->waiting_since_ms + timeout_ms;
    int64_t delay_ms = min_i64(POLL_SOON_MS, until_ms - now_ms);
    if (healthy != NULL && (now_ms >= until_ms || is_called_off(repair))) {
        replace_surge_call_off(repair);
    } else if (healthy != NULL) {
        repair_requeue_after(repair, delay_ms, "on hold, as %s, until %s", repair->claim.reason,
                             timestamp_format(until_ms, 0).text);
    } else if (now_ms < until_ms) {
        repair_requeue_after(repair, delay_ms, "waiting for a healthy replacement until %s: %s",
                             timestamp_format(until_ms, 0).text, why);
    } else {
        fail_attempt(repair, arena_format(arena, "no healthy replacement within %s, as %s",
                                          duration_format(timeout_ms).text, why));
    }
    return NULL;
}

void replace_surge_provision(struct repair *repair)
{
    struct arena *arena = &repair->ctx->arena;
    struct machine_deployment md;
    if (!read_with_replica(repair, &md)) {
        return;
    }
    struct record fields = repair->state.fields;
    bool is_paused = machine_deployment_pause(&md, arena).kind != MACHINE_BLOCKER_NONE;
    if (is_paused != (record_number(fields, FIELD_HELD, 0) != 0)) {
        record_set_number(&fields, FIELD_HELD, is_paused, arena);
        repair_advance(repair, REPLACE_PROVISIONING, fields); /* The timeout starts over. */
    } else if (await_replacement(repair, &md, repair->state.since_ms) != NULL &&
               repair_is_due(repair, repair->owner.steps->drain.after_ms, "the drain")) {
        drain_begin(repair, REPLACE_VACATING, fields);
    }
}

void replace_surge_vacate(struct repair *repair)
{
    struct machine_deployment md;
    const struct cached_node *replacement =
        read_with_replica(repair, &md) ? await_replacement(repair, &md, repair->ctx->now.wall_ms)
                                       : NULL;
    if (repair->advancing || repair_awaits_call(repair)) {
        return;
    }
    if ((replacement == NULL) != record_has(repair->state.fields, FIELD_SUSPENDED)) {
        /* The drain's timeout must not run out while nothing may be evicted. */
        repair_amend_flag(repair, FIELD_SUSPENDED, replacement == NULL);
    } else if (replacement != NULL && drain_run(repair)) {
        struct record fields = repair->state.fields;
        record_set(&fields, FIELD_SUCCESSOR, replacement->node->name, &repair->ctx->arena);
        repair_advance(repair, REPLACE_RETIRING, fields);
    }
}

/* The node's Machine, unless that is gone or being deleted. */
static const struct partial_object *original_of(const struct repair *repair,
                                                const struct machine_deployment *md)
{
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        bool is_original = md->has_our_replica
                               ? string_equal(machine->name, md->state.old_machine)
                               : repair->node != NULL && machine_runs(machine, repair->node->node);
        if (is_original && !partial_object_is_deleting(machine)) {
            return machine;
        }
    }
    return NULL;
}

void replace_surge_retire(struct repair *repair)
{
    struct machine_deployment md;
    if (!read_deployment(repair, &md)) {
        return;
    }
    const struct partial_object *original = original_of(repair, &md);
    bool is_going = original == NULL || (machine_is_marked(original) && replica_is_returning(&md));
    if (is_going && md.has_our_replica) {
        replica_return_spare(repair, &md);
        return;
    }
    if (is_going) {
        repair_defer_event(repair, REASON_NODE_REPLACED,
                           "its Machine is being deleted, and %s has its replica back", md.title);
        repair_advance_to(repair, REPLACE_REPLACED);
        return;
    }
    const struct cached_node *replacement =
        read_with_replica(repair, &md) ? await_replacement(repair, &md, repair->ctx->now.wall_ms)
                                       : NULL;
    if (replacement == NULL) {
        return;
    }
    if (!machine_runs(original, repair->node->node) || replica_is_returning(&md)) {
        fail_attempt(repair, "someone else has changed the original Machine or a MachineSet");
    } else if (drain_still_holds(repair, REPLACE_VACATING) &&
               live_read_matches_cache(repair, replacement) && live_read_is_eligible(repair)) {
        replica_return_machine(repair, &md, original);
    }
}

void replace_surge_revert(struct repair *repair)
{
    struct machine_deployment md;
    if (!read_deployment(repair, &md)) {
        return;
    }
    if (md.has_our_replica) {
        replica_return_spare(repair, &md);
    } else if (failures_of(repair) == 0 || repair_ending(repair) != ENDING_NONE) {
        repair_cancel_step(repair);
    } else if (repair->claim.eligibility == REPAIR_DONE) {
        repair_end_step(repair);
    } else if (failures_of(repair) >= ATTEMPTS_MAX) {
        repair_fail_step(
            repair, "no replacement became healthy in three attempts, and the original is kept");
    } else {
        repair_advance_to(repair, REPLACE_COOLING);
    }
}

void replace_surge_cool(struct repair *repair)
{
    int64_t until_ms =
        repair->state.since_ms + record_number(repair->state.fields, FIELD_COOLING, 0);
    int64_t now_ms = repair->ctx->now.wall_ms;
    /* Free the budget slot once the taint is gone. */
    if (repair->claim.eligibility == REPAIR_DONE ||
        (now_ms >= until_ms && repair_has_lost_taint(repair)) ||
        (repair->owner.valid && (!repair->owner.steps->replace.present ||
                                 repair->owner.steps->replace.strategy != REPLACE_SURGE_FIRST)) ||
        failures_of(repair) == 0) {
        repair_cancel_step(repair);
    } else if (now_ms < until_ms) {
        repair_requeue_after(repair, until_ms - now_ms, "attempt %d of %d starts at %s",
                             (int)(failures_of(repair) + 1), ATTEMPTS_MAX,
                             timestamp_format(until_ms, 0).text);
    } else if (repair_is_eligible(repair)) {
        replace_surge_begin(repair);
    }
}

bool replace_surge_find_orphans(struct repair *gc, struct orphans *orphans)
{
    struct resource_ref machines;
    struct partial_objects deployments;
    if (!machine_locate(gc, NULL, &machines) ||
        !repair_list_orphans(gc,
                             &(struct dynamic_request){VERB_LIST,
                                                       machine_deployment_resource(machines),
                                                       .label_selector = LABEL_REPLACING},
                             &deployments)) {
        return false;
    }
    for (size_t i = 0; i < deployments.count; i++) {
        const struct partial_object *deployment = &deployments.items[i];
        struct replacement_state found;
        /* A management cluster holds other clusters' repairs too; the owner's uid tells ours. */
        if (replacement_state_parse(string_map_get(deployment->annotations, ANNOTATION_REPLACEMENT),
                                    &gc->ctx->arena, &found) &&
            string_equal(found.policy_uid, repair_works_for(gc))) {
            *ARENA_APPEND(&gc->ctx->arena, orphans) =
                (struct orphan){found.node_name, found.node_uid, REPLACE_REVERTING,
                                .fields = with_deployment(gc, deployment)};
        }
    }
    return true;
}
