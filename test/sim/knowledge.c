#include "test/sim/knowledge.h"

void knowledge_init(struct knowledge *knowledge)
{
    *knowledge = (struct knowledge){.cluster = memory_cluster_new()};
}

void knowledge_fini(struct knowledge *knowledge)
{
    map_fini(&knowledge->sightings);
    arena_fini(&knowledge->arena);
    memory_cluster_free(knowledge->cluster);
}

static void learn_node(struct knowledge *knowledge, const struct node *seen, struct instant now)
{
    struct node *node = ARENA_NEW(&knowledge->arena, struct node, 1);
    *node = node_copy(&knowledge->arena, seen);
    memory_cluster_put_node(knowledge->cluster, node);

    struct sightings *sightings = map_get(&knowledge->sightings, node->name);
    if (sightings == NULL) {
        sightings = ARENA_NEW(&knowledge->arena, struct sightings, 1);
        map_add(&knowledge->sightings, node->name, sightings);
    } else if (!text_equal(sightings->items[0].node->uid, node->uid)) {
        *sightings = (struct sightings){0};
    }
    *ARENA_APPEND(&knowledge->arena, sightings) = (struct sighting){node, now};
}

static void forget_kind(struct memory_cluster *cluster, enum kind kind)
{
    while (memory_cluster_count(cluster, kind) > 0) {
        memory_cluster_remove(cluster, kind, memory_cluster_name_at(cluster, kind, 0));
    }
}

void knowledge_note_clock(struct knowledge *knowledge, int64_t wall_ms)
{
    size_t cursor = 0;
    for (struct sightings *sightings;
         (sightings = map_next(&knowledge->sightings, &cursor)) != NULL;) {
        for (size_t i = 0; i < sightings->count; i++) {
            struct instant *when = &sightings->items[i].when;
            when->wall_ms = time_earlier(when->wall_ms, wall_ms);
        }
    }
}

void knowledge_note_request(struct knowledge *knowledge, const struct request *request)
{
    if (request->type == REQUEST_PATCH_NODE) {
        struct arena *arena = &knowledge->arena;
        *ARENA_APPEND(arena, &knowledge->attempts) =
            (struct attempt){request->id, arena_text(arena, request->target.version),
                             taints_copy(arena, request->patch.taints)};
    }
}

static void learn_reply(struct knowledge *knowledge, const struct reply *reply)
{
    bool ruled_out = reply->type == REQUEST_PATCH_NODE &&
                     (reply->outcome == OUTCOME_REJECTED || reply->outcome == OUTCOME_DEFERRED);
    for (size_t i = 0; ruled_out && i < knowledge->attempts.count; i++) {
        if (knowledge->attempts.items[i].id == reply->id) {
            knowledge->attempts.items[i].taints = (struct taints){0};
        }
    }
}

void knowledge_learn(struct knowledge *knowledge, const struct input *input, struct instant now)
{
    switch (input->type) {
    case INPUT_SYNC_BEGIN:
    case INPUT_KIND_ABSENT:
        forget_kind(knowledge->cluster, input->kind);
        knowledge->synced[input->kind] = input->type == INPUT_KIND_ABSENT;
        break;
    case INPUT_SYNC_END:
    case INPUT_WATCH_LOST:
        knowledge->synced[input->kind] = input->type == INPUT_SYNC_END;
        break;
    case INPUT_UPSERT_NODE:
        learn_node(knowledge, input->node, now);
        break;
    case INPUT_UPSERT_OBJECT:
        memory_cluster_put_object(knowledge->cluster, input->object);
        break;
    case INPUT_DELETE:
        memory_cluster_remove(knowledge->cluster, input->kind, input->name);
        break;
    case INPUT_REPLY:
        learn_reply(knowledge, input->reply);
        break;
    default:
        break;
    }
}

struct sightings knowledge_sightings(const struct knowledge *knowledge, const char *node)
{
    const struct sightings *sightings = map_get(&knowledge->sightings, node);
    assert(sightings != NULL);
    return *sightings;
}
