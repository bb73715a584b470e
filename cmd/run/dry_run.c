#include "cmd/run/dry_run.h"

#include <unistd.h>

#include "adapters/memory/discard.h"
#include "cmd/plan/workloads.h"
#include "core/io/report.h"

static void write_log_entry(void *self, const struct log_entry *log_entry)
{
    struct dry_run *dry_run = self;
    if (!log_entry->reports_action) {
        dry_run->log.write(dry_run->log.self, log_entry);
    }
}

struct loop_ports dry_run_init(struct dry_run *dry_run, struct loop_ports live, bool json)
{
    *dry_run = (struct dry_run){
        .dry_run_cluster = dry_run_cluster_new(live.cluster),
        .log = live.log,
        .output = {.descriptor = STDOUT_FILENO, .level = LOG_INFO, .json = json},
    };
    LOG(live.log, LOG_INFO, "dry run: changes are printed, and the cluster is only read", {0});
    return (struct loop_ports){
        .cluster = dry_run_cluster_port(dry_run->dry_run_cluster),
        .clock = live.clock,
        .events = discard_events_port(),
        .log = {dry_run, write_log_entry},
    };
}

void dry_run_fini(struct dry_run *dry_run)
{
    history_preview_fini(&dry_run->history);
    if (dry_run->dry_run_cluster != NULL) {
        dry_run_cluster_free(dry_run->dry_run_cluster);
    }
}

static void print_change(struct log_port output, const struct change *change)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *type = change_type_name(change->type);
    LOG(output, LOG_INFO,
        arena_format(&arena, "would %s %s", change_action_name(change->action), type),
        {"node", change->node.name}, {type, change_describe(&arena, change)},
        {"by", arena_format(&arena, "%s/%s", kind_names(change->by.kind)->kind, change->by.name)},
        {"why", change->why});
}

static void print_drain(struct log_port output, const struct drain_preview *drain)
{
    static const char *const MESSAGES[DRAIN_OUTCOME_COUNT] = {
        [DRAIN_BLOCKS] = "would be blocked by pod",
        [DRAIN_EVICTS] = "would evict pod",
        [DRAIN_AWAITS] = "would wait for pod"};
    CLEANUP(arena_fini) struct arena arena = {0};
    for (size_t outcome = 0; outcome < DRAIN_OUTCOME_COUNT; outcome++) {
        for (size_t i = 0; i < drain->pods[outcome].count; i++) {
            const struct drain_pod *entry = &drain->pods[outcome].items[i];
            LOG(output, LOG_INFO, MESSAGES[outcome], {"node", drain->node},
                {report_log_key(drain->by), drain->by.name},
                {"pod", arena_format(&arena, "%s/%s", entry->pod->namespace, entry->pod->name)},
                {entry->why[0] != '\0' ? "why" : NULL, entry->why});
        }
    }
}

/* Reads the pods as `plan` does. The loop waits meanwhile, which holds up no real change. */
static void print_drains(struct dry_run *dry_run, struct plan *plan)
{
    CLEANUP(workloads_fini) struct workloads workloads = {0};
    struct error error;
    if (!workloads_assess(&workloads, dry_run->client, plan, &error)) {
        LOG(dry_run->log, LOG_WARNING, "cannot tell all that a drain would do",
            {"cause", error.message});
    }
    for (size_t i = 0; i < plan->drains.count; i++) {
        print_drain(system_log_port(&dry_run->output), &plan->drains.items[i]);
    }
}

static void on_handled(void *context, const struct input *input, struct instant now,
                       struct effects effects)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct plan plan = {0};
    struct dry_run *dry_run = context;
    struct log_port output = system_log_port(&dry_run->output);
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED) {
            print_change(output, &effect->change);
        } else if (effect->type == EFFECT_REPAIR && effect->repair.result == RESULT_DUE) {
            LOG(output, LOG_INFO, "would start repair", {"node", effect->repair.node.name},
                {report_log_key(effect->repair.owner), effect->repair.owner.name},
                {"step", effect->repair.step});
            drain_previews_add_node(&plan.drains, loop_engine(dry_run->loop),
                                    effect->repair.node.name, effect->repair.owner.name,
                                    now.wall_ms, &arena);
        }
    }
    struct node_repairs repairs = history_preview_step(
        &dry_run->history, loop_engine(dry_run->loop), input, now, effects, &arena);
    for (size_t i = 0; i < repairs.count; i++) {
        const struct node_repair *repair = &repairs.items[i];
        LOG(output, LOG_INFO, "would record NodeRepair", {"node", repair->node_name},
            {"name", repair->name}, {"outcome", NODE_REPAIR_OUTCOMES[repair->outcome]});
    }
    if (plan.drains.count > 0) {
        print_drains(dry_run, &plan);
    }
}

void dry_run_observe(struct dry_run *dry_run, struct loop *loop, struct kube_client *client)
{
    dry_run->loop = loop;
    dry_run->client = client;
    loop_observe(loop, (struct loop_observer){dry_run, on_handled});
}
