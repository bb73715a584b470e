#include "core/remediation/roles.h"

enum {
    PRIORITY_LEVELS = 101
};

static const struct tracker *key_owner_for(const struct vector *trackers,
                                           const struct tracker *tracker)
{
    if (!tracker->key_is_usable) {
        return NULL;
    }
    const struct tracker *owner = tracker;
    for (size_t i = 0; i < trackers->count; i++) {
        const struct tracker *rival = trackers->items[i];
        if (text_equal(tracker_policy(rival)->taint.key, tracker_policy(tracker)->taint.key) &&
            object_is_senior_to(rival->resource->object, owner->resource->object)) {
            owner = rival;
        }
    }
    return owner;
}

static enum role role_of(const struct tracker *tracker, bool undo_all)
{
    if (tracker->key_owner != tracker) {
        return ROLE_INVALID;
    }
    if (tracker->resource->object->deleting || undo_all) {
        return ROLE_RELEASING;
    }
    return tracker->spec_problem == NULL ? ROLE_ACTIVE : ROLE_INVALID;
}

void roles_assign(const struct vector *trackers, bool undo_all)
{
    bool in_use[PRIORITY_LEVELS] = {false};
    for (size_t i = 0; i < trackers->count; i++) {
        struct tracker *tracker = trackers->items[i];
        tracker->key_owner = key_owner_for(trackers, tracker);
        tracker->role = role_of(tracker, undo_all);
        if (tracker->role == ROLE_ACTIVE) {
            in_use[tracker_policy(tracker)->priority] = true;
        }
    }
    for (size_t i = 0; i < trackers->count; i++) {
        struct tracker *tracker = trackers->items[i];
        int64_t priority = tracker->role == ROLE_ACTIVE ? tracker_policy(tracker)->priority : 0;
        tracker->rank = 0;
        for (int64_t lower = 0; lower < priority; lower++) {
            tracker->rank += in_use[lower] ? 1 : 0;
        }
    }
}
