#include "test/sim/trace.h"

#include <inttypes.h>

#include "test/support/node_edit.h"

static const char *describe_conditions(struct world *world, struct node_conditions conditions)
{
    int64_t start_ms = world->clock.now.wall_ms - world_now_ms(world);
    const char *text = "";
    for (size_t i = 0; i < conditions.count; i++) {
        const struct node_condition *condition = &conditions.items[i];
        text = arena_format(&world->scratch, "%s %s=%s", text, condition->type,
                            condition_status_name(condition->status));
        if (condition->transition_ms != TIME_UNSET) {
            text = arena_format(&world->scratch, "%s@%" PRId64, text,
                                (condition->transition_ms - start_ms) / SECOND_MS);
        }
    }
    return text;
}

void trace_change(void *world, const struct input *input)
{
    struct arena *arena = &((struct world *)world)->scratch;
    if (input->type == INPUT_UPSERT_NODE) {
        const struct node *node = input->node;
        world_print(world, "server: %s v%s%s; taints %s; labels %s; annotations %s", node->name,
                    node->resource_version, describe_conditions(world, node->conditions),
                    node_describe_taints(arena, node->taints),
                    node_describe_pairs(arena, node->labels.pairs),
                    node_describe_pairs(arena, node->annotations));
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        const struct object *object = input->object;
        world_print(world, "server: %s v%s generation %" PRId64 ", %zu finalizers%s", object->name,
                    object->resource_version, object->generation, object->finalizers.count,
                    object->deleting ? ", deleting" : "");
    } else {
        world_print(world, "server: %s is gone", input->name);
    }
}

static const char *describe_input(struct arena *arena, const struct input *input)
{
    static const char *const OUTCOMES[] = {
        [OUTCOME_DONE] = "done",         [OUTCOME_CONFLICT] = "conflict",
        [OUTCOME_GONE] = "gone",         [OUTCOME_REJECTED] = "rejected",
        [OUTCOME_DEFERRED] = "deferred", [OUTCOME_UNKNOWN] = "unknown",
    };
    static const char *const SYNC_STATES[] = {
        [INPUT_SYNC_BEGIN] = "being listed", [INPUT_SYNC_END] = "synced",
        [INPUT_WATCH_LOST] = "lost",         [INPUT_WATCH_RESUMED] = "resumed",
        [INPUT_KIND_ABSENT] = "not served",
    };
    switch (input->type) {
    case INPUT_UPSERT_NODE:
        return arena_format(arena, "%s v%s", input->node->name, input->node->resource_version);
    case INPUT_UPSERT_OBJECT:
        return arena_format(arena, "%s v%s", input->object->name, input->object->resource_version);
    case INPUT_DELETE:
        return arena_format(arena, "%s gone", input->name);
    case INPUT_REPLY:
        return arena_format(arena, "#%" PRIu64 " %s", input->reply->id,
                            OUTCOMES[input->reply->outcome]);
    default:
        assert(input->type < COUNT_OF(SYNC_STATES));
        return arena_format(arena, "%s %s", kind_names(input->kind)->plural,
                            SYNC_STATES[input->type]);
    }
}

void trace_input(const struct process *process, const struct input *input)
{
    struct world *world = process->world;
    TRACE(world, "%s sees %s", process->name, describe_input(&world->scratch, input));
}

static const char *describe_request(struct arena *arena, const struct request *request)
{
    const struct target *target = &request->target;
    switch (request->type) {
    case REQUEST_PATCH_NODE:
        return arena_format(
            arena, "patch %s v%s: taints %s", target->name, target->resource_version,
            request->patch.sets_taints ? node_describe_taints(arena, request->patch.taints)
                                       : "as they are");
    case REQUEST_SET_FINALIZERS:
        return arena_format(arena, "%zu finalizers on %s v%s", request->finalizers.count,
                            target->name, target->resource_version);
    case REQUEST_WRITE_STATUS:
        return arena_format(arena, "status of %s v%s", target->name, target->resource_version);
    case REQUEST_SET_CONDITIONS:
    case REQUEST_DYNAMIC:
        return target->name;
    case REQUEST_HISTORY:
        return arena_format(arena, "history verb %d %s", (int)request->history.verb, target->name);
    case REQUEST_GET_LEASE:
        return "get the lease";
    case REQUEST_PUT_LEASE:
        return arena_format(arena, "lease v%s to \"%s\"", request->lease.resource_version,
                            request->lease.holder);
    }
    panic("request type out of range");
}

void trace_inflight_request(struct world *world, const struct inflight_request *sent,
                            const char *verb)
{
    TRACE(world, "%s #%" PRIu64 " %s: %s", sent->sender_name, sent->request.id, verb,
          describe_request(&world->scratch, &sent->request));
}

static void trace_log_entry(void *self, const struct log_entry *log_entry)
{
    const struct process *process = self;
    TRACE(process->world, "%s logs: %s", process->name, log_entry->message);
}

struct log_port trace_log_port(struct process *process)
{
    return (struct log_port){process, trace_log_entry};
}
