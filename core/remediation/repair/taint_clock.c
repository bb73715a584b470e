#include "core/remediation/repair/taint_clock.h"

#include "core/remediation/repair/records.h"

int64_t episode_tainted_since_ms(const struct episode *episode)
{
    int64_t recorded_ms =
        taint_clock_read(episode->record->node, tracker_policy(episode->tracker)->taint.key);
    return recorded_ms != TIME_UNSET ? recorded_ms : episode->first_seen_tainted_ms;
}

/* TIME_UNSET if the record is not to mention this policy's taint. */
static int64_t time_to_record(const struct tracker *tracker, const struct node_record *record,
                              int64_t now_ms)
{
    const struct episode *episode = tracker_episode(tracker, record);
    if (episode == NULL || tracker->key_owner != tracker) {
        return TIME_UNSET;
    }
    /* A passing mistake in the spec must not reset the clock. */
    if (tracker->role != ROLE_ACTIVE) {
        return taint_clock_read(record->node, tracker_policy(tracker)->taint.key);
    }
    if (!policy_escalates(tracker_policy(tracker))) {
        return TIME_UNSET;
    }
    return episode->reading.tainted ? episode_tainted_since_ms(episode) : now_ms;
}

void taint_clock_intend(const struct vector *trackers, const struct node_record *record,
                        int64_t now_ms, struct intent *intent)
{
    const struct node *node = record->node;
    struct taints taints = intent->patch.sets_taints ? intent->patch.taints : node->taints;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct {
        struct taint_time *items;
        size_t count;
    } times = {0};
    for (size_t i = 0; i < trackers->count; i++) {
        const char *key = tracker_policy(trackers->items[i])->taint.key;
        int64_t added_ms = taints_find(taints, key) != NULL
                               ? time_to_record(trackers->items[i], record, now_ms)
                               : TIME_UNSET;
        if (added_ms != TIME_UNSET) {
            *ARENA_APPEND(&arena, &times) = (struct taint_time){key, added_ms};
        }
    }
    const char *wanted =
        times.count > 0 ? taint_clock_format(node->uid, times.items, times.count, &arena) : NULL;
    if (!text_equal(wanted, pairs_get(node->annotations, ANNOTATION_TAINTED))) {
        intent_annotate(intent, ANNOTATION_TAINTED, wanted);
    }
}
