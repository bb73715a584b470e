#include "test/support/fake_workloads.h"

static struct partial_object *add_item(struct arena *arena, struct reply *reply, const char *name)
{
    struct partial_object *item = ARENA_APPEND(arena, &reply->answer.items);
    *item = partial_object_blank();
    item->name = name;
    item->resource_version = "1";
    return item;
}

static const struct disruption_budget *budget_of(struct arena *arena, const struct pair *entry)
{
    struct disruption_budget *budget = ARENA_NEW(arena, struct disruption_budget, 1);
    *budget = (struct disruption_budget){FAKE_OBJECTS_NAMESPACE,   entry->key,
                                         .has_selector = true,     .min_available = "1",
                                         .max_unavailable = "",    .unhealthy_pod_policy = "",
                                         .observed_generation = 1, .has_allowed = true};
    string_read_number(entry->value, &budget->allowed);
    string_map_put(arena, &budget->selector.labels, "app", entry->key);
    return budget;
}

static struct reply answer_others(void *self, const struct dynamic_request *call,
                                  struct arena *arena)
{
    const struct fake_workloads *workloads = self;
    struct reply reply = {.message = "", .answer = {.next_page = "", .plural = ""}};
    if (string_equal(call->resource.plural, workloads->forbidden)) {
        reply.outcome = OUTCOME_REJECTED;
        reply.forbidden = true;
        reply.message = "403: forbidden";
    } else if (string_equal(call->resource.plural, "persistentvolumeclaims")) {
        add_item(arena, &reply, arena_string(arena, call->name))->volume_name =
            arena_format(arena, "pv-%s", call->name);
    } else if (string_equal(call->resource.plural, "volumeattachments")) {
        for (size_t i = 0; i < workloads->attached.count; i++) {
            const struct pair *entry = &workloads->attached.items[i];
            if (string_equal(entry->value, call->on_node)) {
                add_item(arena, &reply, entry->key)->volume_name =
                    arena_format(arena, "pv-%s", entry->key);
            }
        }
    } else {
        for (size_t i = 0; i < workloads->allowed.count; i++) {
            const struct pair *entry = &workloads->allowed.items[i];
            add_item(arena, &reply, entry->key)->budget = budget_of(arena, entry);
        }
    }
    return reply;
}

static struct reply answer_with_lag(void *self, const struct dynamic_request *call,
                                    struct arena *arena)
{
    const struct fake_workloads *workloads = self;
    struct reply reply = fake_objects_answer(workloads->fake, call, arena);
    struct partial_objects *items = &reply.answer.items;
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        if (!call->from_cache ||
            !string_list_contains(workloads->uncached_pods, items->items[i].name)) {
            items->items[kept++] = items->items[i];
        }
    }
    items->count = kept;
    return reply;
}

void fake_workloads_init(struct fake_workloads *workloads, struct fake_objects *fake)
{
    *workloads = (struct fake_workloads){.fake = fake};
    fake->others = (struct dynamic_server){workloads, answer_others};
    *memory_cluster_dynamic_server(fake->cluster) =
        (struct dynamic_server){workloads, answer_with_lag};
}
