#include "test/sim/repair_log.h"

#include <inttypes.h>

#include "core/repair/record.h"
#include "test/sim/run.h"
#include "test/sim/workload.h"

#define UNDOING_MS (2 * MINUTE_MS)

static void trace_action(void *world, const char *action)
{
    TRACE((struct world *)world, "server: %s", action);
}

/* Nobody but the operator lowers the replicas here, so whatever goes is its doing. */
static void judge_scale_down(void *context, const struct partial_object *machine)
{
    struct world *world = context;
    if (string_list_contains(world->repair_log->spared, machine->name)) {
        world_fail(world, "giving a replica back costs Machine %s", machine->name);
    }
}

void repair_log_open(struct world *world)
{
    struct repair_log *repair_log = world->repair_log =
        ARENA_NEW(&world->arena, struct repair_log, 1);
    fake_objects_init(&repair_log->fake, world->cluster, &world->clock);
    repair_log->fake.observer = (struct fake_objects_observer){
        world, world->tracing ? trace_action : NULL, judge_scale_down};
    fake_objects_add(&repair_log->fake, FAKE_TEMPLATE, REPAIR_TEMPLATE);
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        fake_objects_add_machine(&repair_log->fake,
                                 memory_cluster_name_at(world->cluster, KIND_NODE, i));
        repair_log->replicas++;
    }
    world->fake = &repair_log->fake;
}

const char *record_phase_name(enum record_phase phase)
{
    static const char *const NAMES[PHASE_COUNT] = {
        "Waiting",   "Draining",     "Drained",    "Requesting", "Requested", "Withdrawing",
        "Scaling",   "Provisioning", "Vacating",   "Retiring",   "Replaced",  "Reverting",
        "Cooling",   "Failed",       "Stranded",   "Emptying",   "Deleting",  "Rebooting",
        "Recalling", "Pending",      "Recovering", "Verifying",  "Verified"};
    return NAMES[phase];
}

bool repair_record_parse(const char *text, struct arena *arena, struct repair_record *record)
{
    struct record fields = {text};
    *record = (struct repair_record){record_get(fields, "node", arena),
                                     record_get(fields, "policy", arena), PHASE_DRAINING, 0};
    const char *name = record_get(fields, "step", arena);
    while (record->phase < PHASE_COUNT && !string_equal(name, record_phase_name(record->phase))) {
        record->phase++;
    }
    return record->phase < PHASE_COUNT && record_get_number(fields, "since", &record->since_ms);
}

struct repair_record repair_log_record(struct world *world, const struct node *node)
{
    struct repair_record record;
    bool own = node != NULL &&
               repair_record_parse(string_map_get(node->annotations, ANNOTATION_REPAIR),
                                   &world->scratch, &record) &&
               string_equal(record.node_uid, node->uid);
    return own ? record : (struct repair_record){"", "", PHASE_WAITING, 0};
}

bool request_is_call(const struct request *request, enum verb verb, enum fake_kind kind)
{
    return request->type == REQUEST_DYNAMIC && request->call.verb == verb &&
           string_equal(request->call.resource.kind, FAKE_KINDS[kind]);
}

const char *repair_log_written(const struct request *request)
{
    return request->type == REQUEST_PATCH_NODE
               ? string_map_get(request->patch.annotations, ANNOTATION_REPAIR)
               : NULL;
}

const struct fake_object *repair_log_deployment(const struct world *world)
{
    return fake_objects_find(world->fake, FAKE_DEPLOYMENT, FAKE_OBJECTS_DEPLOYMENT);
}

bool repair_log_replacement(struct world *world, struct replacement_state *record)
{
    struct string_map annotations = repair_log_deployment(world)->item.annotations;
    return replacement_state_parse(string_map_get(annotations, ANNOTATION_REPLACEMENT),
                                   &world->scratch, record);
}

const struct object *repair_log_policy(const struct memory_cluster *cluster, const char *uid)
{
    for (size_t i = 0; i < memory_cluster_count(cluster, KIND_POLICY); i++) {
        if (string_equal(memory_cluster_object_at(cluster, KIND_POLICY, i)->uid, uid)) {
            return memory_cluster_object_at(cluster, KIND_POLICY, i);
        }
    }
    return NULL;
}

/* The same for every policy of a run. Few nodes relapse twice in one, so it is mostly 1. */
static int64_t attempts_allowed(const struct world *world)
{
    return world->seed % 4 == 0 ? 2 : 1;
}

void repair_log_count_attempt(struct world *world, const char *step, const char *node_uid)
{
    struct string_list *attempts = &world->repair_log->attempts;
    const char *attempt = arena_format(&world->arena, "%s of %s", step, node_uid);
    *ARENA_APPEND(&world->arena, attempts) = attempt;
    size_t count = 0;
    for (size_t i = 0; i < attempts->count; i++) {
        count += string_equal(attempts->items[i], attempt);
    }
    if (count > (size_t)attempts_allowed(world)) {
        world_fail(world, "the %s is carried out %zu times", attempt, count);
    } else if (count == (size_t)attempts_allowed(world)) {
        world_reach(world, "last attempts");
    }
}

void repair_log_forget_attempt(struct world *world, const char *step, const char *node_uid)
{
    struct string_list *attempts = &world->repair_log->attempts;
    const char *attempt = arena_format(&world->scratch, "%s of %s", step, node_uid);
    for (size_t i = 0; i < attempts->count; i++) {
        if (string_equal(attempts->items[i], attempt)) {
            attempts->items[i] = "";
            return;
        }
    }
}

struct policy *repair_policy_new(struct world *world, const char *key)
{
    struct policy *policy = ARENA_NEW(&world->arena, struct policy, 1);
    const char *value = arena_format(&world->arena, "v%" PRId64, world_serial(world));
    *policy = (struct policy){
        .condition = {.type = "Sick", .triggers = condition_status_bit(CONDITION_TRUE)},
        .guard = {POLICY_ABSENT, POLICY_ABSENT, ""},
        .taint = {key, value, TAINT_NO_SCHEDULE, TIME_UNSET},
        .steps.drain.timeout_ms = 20 * SECOND_MS,
        .steps.reboot.limits = {attempts_allowed(world), 40 * SECOND_MS},
        .steps.verify_ms = 10 * SECOND_MS,
        .steps.external = {.limits = {attempts_allowed(world), MINUTE_MS},
                           .api_version = FAKE_OBJECTS_REMEDIATION_API,
                           .kind = FAKE_KINDS[FAKE_TEMPLATE],
                           .namespace = FAKE_OBJECTS_NAMESPACE,
                           .name = REPAIR_TEMPLATE},
        .steps.replace.timeout_ms = 30 * SECOND_MS,
    };
    return policy;
}

void repair_policy_apply(struct world *world, const char *name, const struct policy *policy)
{
    TRACE(world, "user: %s taints %s on {%s} when %s; guard %" PRId64 "%%;%s%s%s%s%s%s", name,
          policy->taint.key, selector_describe(&world->scratch, &policy->selector),
          policy->condition.type, policy->guard.max_percent,
          policy->steps.drain.present ? " drain" : "",
          policy->steps.drain.on_timeout == ON_TIMEOUT_DELETE ? " (Delete)" : "",
          policy->steps.reboot.present ? " reboot" : "",
          policy->steps.external.present ? " external" : "",
          policy->steps.replace.present ? " replace" : "", policy->paused ? " paused" : "");
    workload_apply(world,
                   (struct object){.kind = KIND_POLICY, .name = name, .spec.policy = policy});
}

void repair_log_close(struct world *world)
{
    TRACE(world, "user: every policy is deleted");
    for (size_t i = memory_cluster_count(world->cluster, KIND_POLICY); i-- > 0;) {
        workload_delete(world, memory_cluster_object_at(world->cluster, KIND_POLICY, i));
    }
    run_until(world, world_now_ms(world) + UNDOING_MS);
}
