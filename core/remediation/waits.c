#include "core/remediation/waits.h"

#include "core/model/duration.h"
#include "core/remediation/wording.h"

enum {
    WINDOWS_AHEAD_MAX = 32
};

struct line_place {
    const char *phrase;
    int64_t until_ms; /* When the schedule makes room for it, or TIME_NEVER. */
};

/* Follows one budget's schedule into the future, for ever later places in its line. */
struct outlook {
    struct allowance allowance;
    unsigned windows;
};

static int64_t outlook_room_ms(struct outlook *outlook, const struct account *account, size_t ahead)
{
    while (allowance_limit(&outlook->allowance, account->selected) <= account->used + ahead) {
        if (outlook->allowance.until_ms == TIME_NEVER || outlook->windows == WINDOWS_AHEAD_MAX) {
            return TIME_NEVER;
        }
        outlook->allowance = budget_rules_allowance(account->rules, outlook->allowance.until_ms);
        outlook->windows++;
    }
    return outlook->allowance.from_ms;
}

static void note_line(struct line_places *places, const struct queue *queue,
                      const struct account *account)
{
    struct arena *arena = &places->arena;
    struct text_list line = queue_line(queue, account, arena);
    struct outlook outlook = {.allowance = account->allowance};
    for (size_t i = 0; i < line.count; i++) {
        if (map_get(&places->by_node, line.items[i]) == NULL) {
            struct line_place *place = ARENA_NEW(arena, struct line_place, 1);
            place->phrase =
                arena_format(arena, "%s in line, %s (%s)", wording_of_position(i + 1, arena),
                             wording_of_usage(account, arena), wording_of_account(account, arena));
            place->until_ms =
                account->problem == NULL ? outlook_room_ms(&outlook, account, i) : TIME_NEVER;
            map_add(&places->by_node, line.items[i], place);
        }
    }
}

void line_places_init(struct line_places *places, const struct remediation *remediation)
{
    *places = (struct line_places){0};
    for (size_t i = 0; i < remediation->ledger.accounts.count; i++) {
        note_line(places, &remediation->queue, remediation->ledger.accounts.items[i]);
    }
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        const struct tracker *tracker = remediation->trackers.items[i];
        note_line(places, &remediation->queue, &tracker->fallback);
    }
}

void line_places_fini(struct line_places *places)
{
    map_fini(&places->by_node);
    arena_fini(&places->arena);
}

static bool waits_because(struct wait *wait, const char *reason, const char *detail)
{
    wait->reason = reason;
    wait->detail = detail;
    return true;
}

static bool wait_for_obstacle(const struct episode *episode, struct arena *arena, struct wait *wait)
{
    const struct tracker *tracker = episode->tracker;
    const struct policy *policy = tracker_policy(tracker);
    const struct node *node = episode->record->node;
    switch (tracker_obstacle(tracker, episode->record)) {
    case OBSTACLE_NONE:
        return false;
    case OBSTACLE_PAUSED:
        return waits_because(wait, "Paused", "the policy is paused");
    case OBSTACLE_VETOED:
        return waits_because(wait, "Vetoed",
                             arena_format(arena, "the node is annotated %s=true", node_veto(node)));
    case OBSTACLE_GUARD:
        return waits_because(
            wait, "GuardTripped",
            guard_describe(guard_group_of(&tracker->guard, policy, node), policy, arena));
    }
    panic("obstacle out of range");
}

bool episode_wait(const struct episode *episode, const struct line_places *places, int64_t now_ms,
                  struct arena *arena, struct wait *wait)
{
    const char *name = episode->record->node->name;
    enum taint_verdict verdict = episode->decision.verdict;
    *wait = (struct wait){
        .node = name, .by = resource_reference(episode->tracker->resource), .until_ms = TIME_NEVER};
    if (episode->tracker->role != ROLE_ACTIVE || verdict == VERDICT_LEAVE ||
        verdict == VERDICT_REMOVE) {
        return false;
    }
    if (verdict == VERDICT_HOLD) {
        return waits_because(wait, "MissingTransitionTime",
                             arena_format(arena, "%s has no lastTransitionTime to measure from",
                                          tracker_policy(episode->tracker)->condition.type));
    }
    /* An obstacle outranks the debounce, whose end would otherwise promise a taint. */
    if (!episode->reading.tainted && wait_for_obstacle(episode, arena, wait)) {
        return true;
    }
    if (verdict == VERDICT_WAIT) {
        wait->until_ms = episode->decision.due_ms;
        return waits_because(
            wait, episode->reading.tainted ? "ExitDebounce" : "EnterDebounce",
            arena_format(arena, "%s, of %s", wording_of_cause(episode, now_ms, arena),
                         duration_format(wait->until_ms - episode->history.since_ms).text));
    }
    if (episode->lane == NULL || lane_has_room(episode->lane, true)) {
        return false;
    }
    /* Under several budgets, the room that one makes may go to others or be refused by the next. */
    const struct line_place *place = map_get(&places->by_node, name);
    const struct pool *pool = episode->lane->pool;
    wait->until_ms = pool != NULL && pool->accounts.count == 1 ? place->until_ms : TIME_NEVER;
    return waits_because(wait, "BudgetExhausted", arena_text(arena, place->phrase));
}

struct waits remediation_waits(const struct remediation *remediation, int64_t now_ms,
                               struct arena *arena)
{
    CLEANUP(line_places_fini) struct line_places places;
    line_places_init(&places, remediation);
    struct waits waits = {0};
    for (size_t i = 0; i < remediation->nodes->records.count; i++) {
        for (size_t k = 0; k < remediation->trackers.count; k++) {
            const struct episode *episode = tracker_episode(remediation->trackers.items[k],
                                                            node_store_at(remediation->nodes, i));
            struct wait wait;
            if (episode != NULL && episode_wait(episode, &places, now_ms, arena, &wait)) {
                *ARENA_APPEND(arena, &waits) = wait;
            }
        }
    }
    return waits;
}
