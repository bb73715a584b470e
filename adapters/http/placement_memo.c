#include "adapters/http/placement_memo.h"

#include <string.h>

enum {
    MEMO_BYTES_MAX = 32 * 1024 * 1024,
    NAME_BYTES_MAX = 63, /* Anything longer is no namespace, and not worth the room. */
};

void placement_memo_init(struct placement_memo *memo)
{
    *memo = (struct placement_memo){0};
    pthread_mutex_init(&memo->lock, NULL);
}

static void forget_all(struct placement_memo *memo)
{
    map_fini(&memo->choices);
    arena_fini(&memo->arena);
    memo->bytes = 0;
}

void placement_memo_fini(struct placement_memo *memo)
{
    forget_all(memo);
    pthread_mutex_destroy(&memo->lock);
}

/* Both only grow, so snapshots with an equal sum hold the very same policies and namespaces. */
static uint64_t revision_of(const struct snapshot *snapshot)
{
    return snapshot->revisions[KIND_PLACEMENT] + snapshot->revisions[KIND_NAMESPACE];
}

static bool recall(struct placement_memo *memo, uint64_t revision, const char *name,
                   struct arena *arena, struct placement_choice *choice)
{
    pthread_mutex_lock(&memo->lock);
    const struct placement_choice *kept =
        revision == memo->revision ? map_get(&memo->choices, name) : NULL;
    if (kept != NULL) {
        *choice = placement_choice_copy(arena, kept);
    }
    pthread_mutex_unlock(&memo->lock);
    return kept != NULL;
}

static void remember(struct placement_memo *memo, uint64_t revision,
                     const struct placement_choice *choice)
{
    pthread_mutex_lock(&memo->lock);
    if (revision > memo->revision || memo->bytes >= MEMO_BYTES_MAX) {
        forget_all(memo);
        memo->revision = revision;
    }
    if (revision == memo->revision && map_get(&memo->choices, choice->space.name) == NULL) {
        struct placement_choice *kept = ARENA_NEW(&memo->arena, struct placement_choice, 1);
        *kept = placement_choice_copy(&memo->arena, choice);
        map_add(&memo->choices, kept->space.name, kept);
        memo->bytes +=
            sizeof *kept + NAME_BYTES_MAX + kept->advisers.count * sizeof(struct placement_match);
    }
    pthread_mutex_unlock(&memo->lock);
}

struct placement_choice placement_memo_choose(struct placement_memo *memo, struct arena *arena,
                                              const struct snapshot *snapshot,
                                              const char *namespace_name)
{
    struct placement_choice choice;
    if (!recall(memo, revision_of(snapshot), namespace_name, arena, &choice)) {
        choice = placement_choose(arena, snapshot, namespace_name); /* Outside the lock. */
        if (strlen(namespace_name) <= NAME_BYTES_MAX) {
            remember(memo, revision_of(snapshot), &choice);
        }
    }
    return choice;
}
