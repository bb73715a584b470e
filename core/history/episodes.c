#include "core/history/episodes.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/model/timestamp.h"

enum {
    WRITE_DELAY_MS = 200,  /* Gathers a burst of evictions into one write. */
    SCANNED_PER_MS = 5,    /* Spaces the scans out, to one a second for 5,000 episodes. */
    NAME_PREFIX_MAX = 220, /* Of the node's name. It leaves room for the rest within 253. */
};

static void episode_free(struct episodes *episodes, struct episode *episode)
{
    heap_remove(&episodes->due, &episode->due);
    arena_fini(&episode->arena);
    free(episode->key);
    free(episode);
}

void episodes_fini(struct episodes *episodes)
{
    size_t cursor = 0;
    for (struct episode *episode; (episode = map_next(&episodes->open, &cursor)) != NULL;) {
        episode_free(episodes, episode);
    }
    for (size_t i = 0; i < episodes->ended.count; i++) {
        episode_free(episodes, episodes->ended.items[i]);
    }
    map_fini(&episodes->open);
    vector_fini(&episodes->ended);
    heap_fini(&episodes->due);
    *episodes = (struct episodes){0};
}

static const char *key_of(struct arena *arena, const char *node_uid, const char *owner_uid)
{
    return arena_format(arena, "%s/%s", node_uid, owner_uid);
}

/* NULL if there is none, as for a NULL `owner_uid`. */
static struct episode *find_open(const struct episodes *episodes, const char *node_uid,
                                 const char *owner_uid)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    return owner_uid != NULL ? map_get(&episodes->open, key_of(&scratch, node_uid, owner_uid))
                             : NULL;
}

/* The latest that is yet to be written, or NULL. */
static struct episode *find_ended(const struct episodes *episodes, const char *key)
{
    for (size_t i = episodes->ended.count; i-- > 0;) {
        struct episode *episode = episodes->ended.items[i];
        if (string_equal(episode->key, key)) {
            return episode;
        }
    }
    return NULL;
}

/* Moves the news to a fresh arena, which frees what it no longer points to. */
static void set_news(struct episode *episode, const struct node_repair *news)
{
    struct arena arena = {0};
    episode->news = node_repair_copy(&arena, news);
    arena_fini(&episode->arena);
    episode->arena = arena;
}

static struct episode *episode_new(const struct node_repair *news)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct episode *episode = memory_new(sizeof *episode);
    episode->key = string_copy(key_of(&scratch, news->node_uid, news->owner_uid));
    episode->latest_ms = TIME_UNSET;
    set_news(episode, news);
    return episode;
}

static struct episode *open_episode(struct episodes *episodes, struct reference node,
                                    struct reference owner, int64_t start_ms)
{
    struct episode *episode = episode_new(&(struct node_repair){
        .name = "",
        .resource_version = "",
        .node_name = node.name,
        .node_uid = node.uid,
        .owner_kind = kind_names(owner.kind)->kind,
        .owner_name = owner.name,
        .owner_uid = owner.uid,
        .cause = "",
        .start_ms = start_ms,
        .end_ms = TIME_UNSET,
    });
    map_add(&episodes->open, episode->key, episode);
    episodes->needs_scan = true;
    return episode;
}

void episodes_postpone(struct episodes *episodes, struct episode *episode, int64_t due_ms)
{
    heap_put(&episodes->due, &episode->due, due_ms, episode->key);
}

/* An open episode is first written once a scan has dated it, since its name has the date. */
static void note_news(struct episodes *episodes, struct episode *episode, struct instant now)
{
    episode->revision++;
    if (episode->due.position == 0 &&
        (episode->is_dated || node_repair_has_ended(&episode->news))) {
        episodes_postpone(episodes, episode, now.monotonic_ms + WRITE_DELAY_MS);
    }
}

static void add_step(struct episodes *episodes, struct episode *episode,
                     struct node_repair_step step, struct instant now)
{
    node_repair_add_step(&episode->arena, &episode->news, step);
    set_news(episode, &episode->news);
    episode->latest_ms = max_i64(episode->latest_ms, step.time_ms);
    note_news(episodes, episode, now);
}

/* The episode must not be among the open ones. */
static void add_to_ended(struct episodes *episodes, struct episode *episode,
                         enum node_repair_outcome ending, int64_t end_ms, struct instant now)
{
    episode->news.outcome = ending;
    episode->news.end_ms = max_i64(end_ms, episode->news.start_ms);
    note_news(episodes, episode, now);
    vector_append(&episodes->ended, episode);
}

static void end_episode(struct episodes *episodes, struct episode *episode,
                        enum node_repair_outcome ending, struct instant now)
{
    map_remove(&episodes->open, episode->key);
    /* One that has no name is not being written, and no stored object waits for its end. */
    if (episodes->ended.count >= NODE_REPAIRS_MAX && episode->news.name[0] == '\0') {
        episode_free(episodes, episode);
        return;
    }
    add_to_ended(episodes, episode, ending,
                 episode->is_untainted ? episode->latest_ms : now.wall_ms, now);
}

/* The watch can show a taint, and its drain begin, before the reply that reports the taint. */
static int64_t time_of_taint(const struct episode *episode, int64_t now_ms)
{
    const struct node_repair_step *first = episode->news.steps.items;
    return !episode->is_stored && episode->news.steps.count > 0 &&
                   !string_equal(first->reason, reason_name(REASON_TAINT_APPLIED))
               ? first->time_ms - 1
               : now_ms;
}

static void on_taint(struct episodes *episodes, const struct engine *engine,
                     const struct change *change, struct instant now)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct episode *episode = find_open(episodes, change->node.uid, change->by.uid);
    bool added = change->action == CHANGE_ADD;
    if (episode != NULL && added && episode->is_untainted && episodes->has_adopted) {
        end_episode(episodes, episode, NODE_REPAIR_RECOVERED, now); /* The node has relapsed. */
        episode = NULL;
    }
    if (episode == NULL && !added && episodes->has_adopted) {
        /* The watch can show the removal, and so end the episode, before its reply comes. */
        episode = find_ended(episodes, key_of(&scratch, change->node.uid, change->by.uid));
    } else if (episode == NULL && view_is_disruptive(engine, change->by)) {
        episode = open_episode(episodes, change->node, change->by, now.wall_ms);
        episode->start_is_known = added;
    }
    if (episode == NULL) {
        return;
    }
    if (added && episode->news.cause[0] == '\0') {
        episode->news.cause = change->why;
    }
    episode->is_untainted = !added;
    episode->lacks_taint_step &= !added;
    const char *message =
        arena_format(&scratch, "%s: %s", change_describe(&scratch, change), change->why);
    add_step(episodes, episode,
             (struct node_repair_step){
                 added ? time_of_taint(episode, now.wall_ms) : now.wall_ms,
                 reason_name(added ? REASON_TAINT_APPLIED : REASON_TAINT_REMOVED), message},
             now);
}

/* NULL if the owner is gone, and so cannot be named. */
static struct episode *find_or_open(struct episodes *episodes, struct reference node,
                                    struct reference owner, int64_t start_ms)
{
    struct episode *episode = find_open(episodes, node.uid, owner.uid);
    return episode != NULL || owner.name == NULL ? episode
                                                 : open_episode(episodes, node, owner, start_ms);
}

static void on_repair(struct episodes *episodes, const struct repair_progress *repair,
                      struct instant now)
{
    bool may_open = !episodes->has_adopted || repair->result == RESULT_STARTED;
    struct episode *episode = may_open
                                  ? find_or_open(episodes, repair->node, repair->owner, now.wall_ms)
                                  : find_open(episodes, repair->node.uid, repair->owner.uid);
    if (episode != NULL) {
        add_step(episodes, episode,
                 (struct node_repair_step){now.wall_ms, repair->reason->name, repair->note}, now);
    }
}

static void on_pod_removal(struct episodes *episodes, const struct pod_removal *removal,
                           struct instant now)
{
    struct episode *episode = find_or_open(episodes, removal->node, removal->owner, now.wall_ms);
    if (episode != NULL) {
        CLEANUP(arena_fini) struct arena scratch = {0};
        node_repair_add_pod(&episode->arena, &episode->news,
                            arena_format(&scratch, "%s/%s", removal->namespace, removal->name));
        note_news(episodes, episode, now);
    }
}

void episodes_observe(struct episodes *episodes, const struct engine *engine,
                      const struct input *input, struct instant now, struct effects effects)
{
    episodes->needs_scan |= input->type == INPUT_TICK;
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED && kind_names(effect->change.by.kind)->runs_as_policy &&
            effect->change.type == CHANGE_TAINT) {
            on_taint(episodes, engine, &effect->change, now);
        } else if (effect->type == EFFECT_REPAIR && effect->repair.reason != NULL) {
            on_repair(episodes, &effect->repair, now);
        } else if (effect->type == EFFECT_POD_REMOVED) {
            on_pod_removal(episodes, &effect->pod_removal, now);
        }
    }
}

int64_t episodes_scan_due_ms(const struct episodes *episodes)
{
    return episodes->needs_scan ? episodes->scan_after_ms : TIME_NEVER;
}

static void set_origin(struct episodes *episodes, struct episode *episode,
                       struct disruption_origin origin, struct instant now)
{
    episode->lacks_taint_step = origin.is_taint && !episode->start_is_known;
    if (origin.is_recorded || !episode->start_is_known) {
        episode->news.start_ms = origin.since_ms;
    }
    if (episode->news.cause[0] == '\0') {
        episode->news.cause = origin.cause;
        set_news(episode, &episode->news);
    }
    episode->start_is_known |= origin.is_recorded;
    episode->is_dated = true;
    note_news(episodes, episode, now);
}

static void follow(struct episodes *episodes, const struct engine *engine,
                   const struct disruption *disruption, struct instant now)
{
    struct episode *episode =
        find_or_open(episodes, disruption->node, disruption->owner, now.wall_ms);
    if (episode == NULL) {
        return;
    }
    episode->is_listed = true;
    if (!episode->is_dated) {
        CLEANUP(arena_fini) struct arena scratch = {0};
        set_origin(episodes, episode, view_disruption_origin(engine, disruption, &scratch), now);
    }
    /* A phase that has no Event, or whose Event went with the last process. */
    if (episodes->has_adopted && disruption->phase != NULL &&
        disruption->phase_since_ms > episode->latest_ms) {
        add_step(episodes, episode,
                 (struct node_repair_step){disruption->phase_since_ms, disruption->phase,
                                           disruption->message},
                 now);
    }
}

void episodes_scan(struct episodes *episodes, const struct engine *engine, struct instant now)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct disruptions disruptions = view_disruptions(engine, &arena);
    for (size_t i = 0; i < disruptions.count; i++) {
        follow(episodes, engine, &disruptions.items[i], now);
    }

    struct string_list unlisted = {0};
    size_t cursor = 0;
    for (struct episode *episode; (episode = map_next(&episodes->open, &cursor)) != NULL;) {
        if (!episode->is_listed && episodes->has_adopted) {
            *ARENA_APPEND(&arena, &unlisted) = episode->key;
        }
        episode->is_listed = false;
    }
    string_list_sort(unlisted);
    for (size_t i = 0; i < unlisted.count; i++) {
        struct episode *episode = map_get(&episodes->open, unlisted.items[i]);
        enum node_repair_outcome ending = view_disruption_ending(engine, &episode->news);
        if (ending != NODE_REPAIR_IN_PROGRESS) {
            end_episode(episodes, episode, ending, now);
        }
    }
    episodes->needs_scan = false;
    episodes->scan_after_ms = now.monotonic_ms + (int64_t)(episodes->open.count / SCANNED_PER_MS);
}

static bool is_being_ended(const struct episodes *episodes, const char *name)
{
    for (size_t i = 0; i < episodes->ended.count; i++) {
        const struct episode *episode = episodes->ended.items[i];
        if (string_equal(episode->news.name, name)) {
            return true;
        }
    }
    return false;
}

/* Whether the episode that is open for the same node and owner is a later one than the stored. */
static bool supersedes(const struct episode *episode, const struct node_repair *stored)
{
    return episode->news.name[0] != '\0' ||
           (episode->start_is_known && episode->news.start_ms > node_repair_latest_ms(stored));
}

void episodes_adopt(struct episodes *episodes, const struct node_repair *stored, struct instant now)
{
    struct episode *open = find_open(episodes, stored->node_uid, stored->owner_uid);
    if ((open != NULL && string_equal(open->news.name, stored->name)) ||
        is_being_ended(episodes, stored->name)) {
        return;
    }
    struct node_repair news = *stored;
    news.outcome = NODE_REPAIR_IN_PROGRESS;
    news.steps.count = news.evicted_pods.count = 0;

    struct episode *episode = open;
    if (open == NULL) {
        episode = episode_new(&news);
        map_add(&episodes->open, episode->key, episode);
    } else if (supersedes(open, stored)) {
        episode = episode_new(&news);
        add_to_ended(episodes, episode, NODE_REPAIR_UNKNOWN, node_repair_latest_ms(stored), now);
    } else {
        news.steps = open->news.steps;
        news.evicted_pods = open->news.evicted_pods;
        set_news(open, &news);
    }
    episode->is_stored = episode->is_dated = true;
    episode->lacks_taint_step = false;
    episode->latest_ms = max_i64(episode->latest_ms, node_repair_latest_ms(stored));
    if (episode->news.steps.count > 0 || episode->news.evicted_pods.count > 0) {
        note_news(episodes, episode, now);
    } else if (episode == open) {
        heap_remove(&episodes->due, &episode->due);
    }
    episodes->needs_scan = true;
}

/* Such as "worker-3-20260314-021507-9f3a", so that a node's episodes are listed in order. */
static const char *name_of(const struct episode *episode, struct arena *arena)
{
    const struct node_repair *news = &episode->news;
    size_t length = strnlen(news->node_name, NAME_PREFIX_MAX);
    while (length > 0 && strchr(".-", news->node_name[length - 1]) != NULL) {
        length--;
    }
    struct calendar_time start = timestamp_calendar(news->start_ms);
    int seconds = (int)(start.of_day_ms / SECOND_MS);
    uint64_t hash =
        string_hash(arena_format(arena, "%s/%lld", episode->key, (long long)news->start_ms));
    return arena_format(arena, "%.*s-%04d%02d%02d-%02d%02d%02d-%04x", (int)length, news->node_name,
                        start.year, start.month, start.day, seconds / 3600, seconds / 60 % 60,
                        seconds % 60, (unsigned)(hash & 0xffffU));
}

struct episode *episodes_take_due(struct episodes *episodes, int64_t now_ms)
{
    struct heap_entry *entry = episodes->has_adopted ? heap_take_due(&episodes->due, now_ms) : NULL;
    if (entry == NULL) {
        return NULL;
    }
    struct episode *episode = CONTAINER_OF(entry, struct episode, due);
    if (episode->news.name[0] == '\0') {
        episode->news.name = name_of(episode, &episode->arena);
    }
    if (episode->lacks_taint_step) {
        episode->lacks_taint_step = false;
        node_repair_add_step(&episode->arena, &episode->news,
                             (struct node_repair_step){episode->news.start_ms,
                                                       reason_name(REASON_TAINT_APPLIED),
                                                       "the taint was found on the node"});
    }
    return episode;
}

void episodes_on_written(struct episodes *episodes, struct episode *episode, uint64_t revision)
{
    episode->is_stored = true;
    if (episode->revision != revision) {
        return; /* The episode is queued again, and a step that is written twice counts once. */
    }
    if (node_repair_has_ended(&episode->news)) {
        vector_remove(&episodes->ended, episode);
        episode_free(episodes, episode);
        return;
    }
    episode->news.steps.count = episode->news.evicted_pods.count = 0;
    set_news(episode, &episode->news);
}
