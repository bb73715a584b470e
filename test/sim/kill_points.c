/* Plays each story once for every write in it, twice over: the operator is killed just before that
 * write leaves, or just after it has landed. The outcome must be as if it had lived. */
#include "test/sim/repair_book.h"
#include "test/sim/run.h"
#include "test/sim/workload.h"
#include "test/support/node_edit.h"

#define PATIENT "n1"
#define STORY_MS (6 * MINUTE_MS)

enum {
    WRITES_MAX = 60
};

enum twist {
    TWIST_NONE,
    TWIST_RECOVERS,
    TWIST_VETOED,
    TWIST_DELETED,
};

struct story {
    const char *name;
    bool external, replace;
    enum birth birth;
    enum twist twist; /* What befalls the node as its record comes to `at`. */
    enum stage at;

    enum stage ends_at;
    size_t evictions, remediations, replicas_added;
    bool original_goes;
};

static const struct story STORIES[] = {
    {"drain", .ends_at = STAGE_DRAINED, .evictions = 2},
    {"drain, recovery", .twist = TWIST_RECOVERS, .at = STAGE_DRAINING},
    {"external", .external = true, .ends_at = STAGE_REQUESTED, .evictions = 2, .remediations = 1},
    {"external, recovery", .external = true, .twist = TWIST_RECOVERS, .at = STAGE_REQUESTED,
     .evictions = 2, .remediations = 1},
    {"external, early recovery", .external = true, .twist = TWIST_RECOVERS, .at = STAGE_REQUESTING,
     .evictions = 2},
    {"external, node deleted", .external = true, .twist = TWIST_DELETED, .at = STAGE_REQUESTED,
     .evictions = 2, .remediations = 1},
    {"replace", .replace = true, .evictions = 2, .replicas_added = 1, .original_goes = true},
    {"replace, failure", .replace = true, .birth = BIRTH_NEVER, .ends_at = STAGE_FAILED,
     .replicas_added = 3},
    {"replace, recovery", .replace = true, .twist = TWIST_RECOVERS, .at = STAGE_PROVISIONING,
     .replicas_added = 1},
    {"replace, late recovery", .replace = true, .twist = TWIST_RECOVERS, .at = STAGE_RETIRING,
     .evictions = 2, .replicas_added = 1},
    {"replace, veto", .replace = true, .twist = TWIST_VETOED, .at = STAGE_VACATING,
     .replicas_added = 1},
    {"replace, node deleted", .replace = true, .twist = TWIST_DELETED, .at = STAGE_PROVISIONING,
     .replicas_added = 1},
};

/* The seed is not drawn from but counted through: story, then side, then write. */
static const struct story *story_of(const struct world *world)
{
    return &STORIES[world->seed % COUNT_OF(STORIES)];
}

static bool is_kill_point(struct world *world, const struct request *request, bool after)
{
    uint64_t point = world->seed / COUNT_OF(STORIES);
    bool writes = request->type != REQUEST_CALL || verb_writes(request->call.verb);
    return writes && (point % 2 == 1) == after && world->book->writes++ == point / 2 % WRITES_MAX;
}

static void kill_before(struct world *world, const struct flight *flight)
{
    if (is_kill_point(world, &flight->request, false)) {
        flight->sender->cut_off_until_ms = TIME_NEVER;
        flight->sender->dies_ms = world_now_ms(world);
        world_reach(world, "kills before a write");
    }
}

static void report(struct world *world, struct node *node, enum truth sick)
{
    node_set_condition(&world->scratch, node,
                       (struct node_condition){"Sick", world->clock.now.wall_ms, sick});
}

static void twist(struct world *world)
{
    struct node node = *memory_cluster_node(world->cluster, PATIENT);
    if (story_of(world)->twist == TWIST_DELETED) {
        memory_cluster_remove(world->cluster, KIND_NODE, PATIENT);
        return;
    }
    if (story_of(world)->twist == TWIST_RECOVERS) {
        report(world, &node, TRUTH_FALSE);
    } else {
        node_set_pair(&world->scratch, &node.annotations, ANNOTATION_VETO, "true");
    }
    memory_cluster_put_node(world->cluster, &node);
}

static void kill_after(struct world *world, const struct flight *flight, const struct node *before)
{
    if (is_kill_point(world, &flight->request, true) && flight->sender != NULL) {
        flight->sender->dies_ms = world_now_ms(world);
        world_reach(world, "kills after a write");
    }
    if (before != NULL && story_of(world)->twist != TWIST_NONE &&
        repair_book_record(world, memory_cluster_node(world->cluster, PATIENT)).stage ==
            story_of(world)->at) {
        twist(world);
    }
}

static void populate(struct world *world)
{
    static const char *const NODES[] = {"n0", PATIENT, "n2"};
    static const char *const PODS[] = {"pod-a", "pod-b"};
    const struct story *story = story_of(world);
    TRACE(world, "the story is \"%s\"", story->name);
    for (size_t i = 0; i < COUNT_OF(NODES); i++) {
        struct node node = node_named(NODES[i]);
        report(world, &node, text_equal(node.name, PATIENT) ? TRUTH_TRUE : TRUTH_FALSE);
        memory_cluster_put_node(world->cluster, &node);
    }
    repair_book_open(world);
    world->depot->birth = story->birth;
    for (size_t i = 0; i < COUNT_OF(PODS); i++) {
        struct ware *pod = depot_add(world->depot, WARE_POD, PODS[i]);
        pod->host = PATIENT;
        pod->item.grace_s = 2;
    }
    struct policy *policy = repair_policy_new(world, POLICY_KEY_PREFIX "a");
    policy->drain.present = true;
    policy->external.present = story->external;
    policy->replace.present = story->replace;
    policy->replace.timeout_ms = story->birth == BIRTH_NEVER ? 20 * SECOND_MS : MINUTE_MS;
    repair_policy_apply(world, "policy-a", policy);
}

static void judge_outcome(struct world *world)
{
    const struct story *story = story_of(world);
    const struct repair_book *book = world->book;
    enum stage stage =
        repair_book_record(world, memory_cluster_node(world->cluster, PATIENT)).stage;
    bool original_went = depot_find(world->depot, WARE_MACHINE, "m-" PATIENT) == NULL;
    if (stage != story->ends_at || book->evictions != story->evictions ||
        book->remediations != story->remediations || original_went != story->original_goes ||
        book->replicas_added != story->replicas_added) {
        world_fail(world,
                   "\"%s\" ends at %s with %zu evictions, %zu remediations, %zu replicas added and "
                   "the original %s",
                   story->name, stage_name(stage), book->evictions, book->remediations,
                   book->replicas_added, original_went ? "gone" : "kept");
    }
    bool still_out = story->ends_at == STAGE_REQUESTED;
    if (world->depot->wares[WARE_REMEDIATION].count != still_out ||
        repair_book_deployment(world)->item.replicas != book->replicas) {
        world_fail(world, "\"%s\" strands a remediation or a replica", story->name);
    }
}

static void play(struct world *world)
{
    ASPECTS_CALL(populate, world)
    run_until(world, STORY_MS);
    judge_outcome(world);
    repair_book_close(world);
    ASPECTS_CALL(judge_settled, world)
    if (world->book->writes > WRITES_MAX) {
        world_fail(world, "\"%s\" has %zu writes, so its last are never killed at",
                   story_of(world)->name, world->book->writes);
    }
}

static const struct aspect KILL_POINTS = {
    .populate = populate,
    .judge_request = kill_before,
    .judge_write = kill_after,
    .milestones = {"kills before a write", "kills after a write"},
};

static const struct aspect *const ASPECTS[] = {
    &POLICY_INVARIANTS,      &REPAIR_ACT_INVARIANTS, &REPAIR_STEP_INVARIANTS,
    &REPAIR_PACE_INVARIANTS, &KILL_POINTS,           NULL,
};

const struct plot KILL_PLOT = {"kills", ASPECTS, play, COUNT_OF(STORIES) * 2 * WRITES_MAX,
                               &KILL_POINTS};
