#include "test/sim/repair_book.h"

#include <inttypes.h>

#include "test/sim/run.h"
#include "test/sim/workload.h"

#define UNDOING_MS (2 * MINUTE_MS)

static void trace_deed(void *world, const char *deed)
{
    TRACE((struct world *)world, "server: %s", deed);
}

/* Nobody but the operator lowers the replicas here, so whatever goes is its doing. */
static void judge_scale_down(void *context, const struct item *machine)
{
    struct world *world = context;
    if (text_list_contains(world->book->spared, machine->name)) {
        world_fail(world, "giving a replica back costs Machine %s", machine->name);
    }
}

void repair_book_open(struct world *world)
{
    struct repair_book *book = world->book = ARENA_NEW(&world->arena, struct repair_book, 1);
    depot_init(&book->depot, world->cluster, &world->clock);
    book->depot.observer =
        (struct depot_observer){world, world->tracing ? trace_deed : NULL, judge_scale_down};
    depot_add(&book->depot, WARE_TEMPLATE, REPAIR_TEMPLATE);
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        depot_enlist(&book->depot, memory_cluster_name_at(world->cluster, KIND_NODE, i));
        book->replicas++;
    }
    world->depot = &book->depot;
}

struct repair_record repair_book_record(struct world *world, const struct node *node)
{
    struct repair_record record;
    bool own = node != NULL &&
               repair_record_parse(pairs_get(node->annotations, ANNOTATION_REPAIR), &world->scratch,
                                   &record) &&
               text_equal(record.node_uid, node->uid);
    return own ? record : repair_record_blank("");
}

const char *repair_book_written(const struct request *request)
{
    return request->type == REQUEST_PATCH_NODE
               ? pairs_get(request->patch.annotations, ANNOTATION_REPAIR)
               : NULL;
}

const struct ware *repair_book_deployment(const struct world *world)
{
    return depot_find(world->depot, WARE_DEPLOYMENT, DEPOT_DEPLOYMENT);
}

bool repair_book_replacement(struct world *world, struct replacement_record *record)
{
    struct pairs annotations = repair_book_deployment(world)->item.annotations;
    return replacement_record_parse(pairs_get(annotations, ANNOTATION_REPLACEMENT), &world->scratch,
                                    record);
}

const struct object *repair_book_policy(const struct memory_cluster *cluster, const char *uid)
{
    for (size_t i = 0; i < memory_cluster_count(cluster, KIND_POLICY); i++) {
        if (text_equal(memory_cluster_object_at(cluster, KIND_POLICY, i)->uid, uid)) {
            return memory_cluster_object_at(cluster, KIND_POLICY, i);
        }
    }
    return NULL;
}

struct policy *repair_policy_new(struct world *world, const char *key)
{
    struct policy *policy = ARENA_NEW(&world->arena, struct policy, 1);
    const char *value = arena_format(&world->arena, "v%" PRId64, world_serial(world));
    *policy = (struct policy){
        .condition = {"Sick", truth_bit(TRUTH_TRUE)},
        .guard = {POLICY_ABSENT, POLICY_ABSENT, ""},
        .taint = {key, value, TAINT_NO_SCHEDULE, TIME_UNSET},
        .drain.timeout_ms = 20 * SECOND_MS,
        .external = {.api_version = DEPOT_REMEDIATION_API,
                     .kind = WARE_KINDS[WARE_TEMPLATE],
                     .namespace = DEPOT_NAMESPACE,
                     .name = REPAIR_TEMPLATE},
        .replace.timeout_ms = 30 * SECOND_MS,
    };
    return policy;
}

void repair_policy_apply(struct world *world, const char *name, const struct policy *policy)
{
    TRACE(world, "user: %s taints %s on {%s} when %s; guard %" PRId64 "%%;%s%s%s%s%s", name,
          policy->taint.key, selector_describe(&world->scratch, &policy->selector),
          policy->condition.type, policy->guard.max_percent, policy->drain.present ? " drain" : "",
          policy->drain.on_timeout == ON_TIMEOUT_DELETE ? " (Delete)" : "",
          policy->external.present ? " external" : "", policy->replace.present ? " replace" : "",
          policy->paused ? " paused" : "");
    struct object *object = object_new(KIND_POLICY);
    object->name = name;
    object->spec.policy = policy;
    workload_apply(world, object);
}

void repair_book_close(struct world *world)
{
    TRACE(world, "user: every policy is deleted");
    for (size_t i = memory_cluster_count(world->cluster, KIND_POLICY); i-- > 0;) {
        workload_delete(world, memory_cluster_object_at(world->cluster, KIND_POLICY, i));
    }
    run_until(world, world_now_ms(world) + UNDOING_MS);
}
