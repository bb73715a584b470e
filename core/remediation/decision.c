#include "core/remediation/decision.h"

#include "core/base/instant.h"
#include "core/cache/packed_node.h"
#include "core/model/annotations.h"

const char *node_veto(const struct node *node)
{
    static const char *const KEYS[] = {ANNOTATION_VETO, ANNOTATION_KARPENTER_VETO};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        if (string_equal(string_map_get(node->annotations, KEYS[i]), "true")) {
            return KEYS[i];
        }
    }
    return NULL;
}

bool node_is_released(const struct node *node, const char *policy_name)
{
    return string_has_word(string_map_get(node->annotations, ANNOTATION_RELEASED), policy_name);
}

struct key_use node_key_use(const struct cached_node *cached, const struct taint *taint)
{
    struct key_use use = {0};
    const struct taint *found = NULL;
    while ((found = packed_node_next_taint(cached->node, taint->key, found)) != NULL) {
        if (!use.has_own && string_equal(found->effect, taint->effect) &&
            string_equal(found->value, taint->value)) {
            use.has_own = true;
        } else if (use.clashing == NULL) {
            use.clashing = found;
        }
    }
    return use;
}

static struct decision after_wait(enum taint_verdict verdict, int64_t wait_ms,
                                  const struct observation *observation, int64_t since_ms,
                                  int64_t now_ms)
{
    if (wait_ms == 0) {
        return (struct decision){verdict, since_ms};
    }
    if (observation->trigger.untimed) {
        return (struct decision){VERDICT_HOLD, TIME_NEVER};
    }
    int64_t due_ms = since_ms + wait_ms;
    return (struct decision){now_ms >= due_ms ? verdict : VERDICT_WAIT, due_ms};
}

struct decision decide(const struct policy *policy, const struct observation *observation,
                       const struct debounce_state *debounce, int64_t now_ms)
{
    int64_t since_ms = debounce->clock.since_ms;
    bool flapping = debounce->flapping;
    const struct decision leave = {VERDICT_LEAVE, TIME_NEVER};
    int64_t enter_ms = flapping ? 0 : trigger_entry_at(policy, debounce->entry).enter_ms;
    int64_t exit_ms =
        max_i64(policy->debounce.exit_ms, flapping ? policy->debounce.flap_window_ms : 0);

    if (observation->released) {
        return observation->tainted ? (struct decision){VERDICT_REMOVE, now_ms} : leave;
    }
    switch (observation->trigger.signal) {
    case SIGNAL_UNSELECTED:
        return observation->tainted ? (struct decision){VERDICT_REMOVE, since_ms} : leave;
    case SIGNAL_MATCHED:
        return observation->tainted
                   ? leave
                   : after_wait(VERDICT_ADD, enter_ms, observation, since_ms, now_ms);
    case SIGNAL_UNKNOWN:
        return leave; /* No signal is not recovery. */
    case SIGNAL_CLEARED:
        return observation->tainted && policy->release != RELEASE_MANUAL
                   ? after_wait(VERDICT_REMOVE, exit_ms, observation, since_ms, now_ms)
                   : leave;
    }
    panic("signal out of range");
}
