#include "adapters/record/request_matcher.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/model/annotations.h"

/* Longer than any back-off, by which the same retry can differ between two releases. */
#define PAIRING_TIMEOUT_MS (30 * SECOND_MS)

bool patch_is_only_tainted_label(const struct node_patch *patch)
{
    return !patch->sets_taints && !patch->sets_unschedulable && patch->annotations.count == 0 &&
           patch->labels.count == 1 && string_equal(patch->labels.items[0].key, LABEL_TAINTED);
}

void request_matcher_fini(struct request_matcher *matcher)
{
    vector_free_items(&matcher->open);
}

void request_matcher_add(struct request_matcher *matcher, enum side side,
                         const struct request *request, int64_t now_ms)
{
    const struct target *target = &request->target;
    for (size_t i = matcher->open.count; i-- > 0;) {
        struct request_pair *other = matcher->open.items[i];
        if (other->ids[side] == 0 && other->type == request->type && other->kind == target->kind &&
            string_equal(other->name, target->name)) {
            other->ids[side] = request->id;
            return;
        }
    }
    size_t name_bytes = strlen(target->name) + 1;
    struct request_pair *pair = memory_new(sizeof *pair + name_bytes);
    pair->type = request->type;
    pair->kind = target->kind;
    pair->ids[side] = request->id;
    pair->since_ms = now_ms;
    if (request->type == REQUEST_PATCH_NODE && patch_is_only_tainted_label(&request->patch)) {
        pair->only_labels = true;
        pair->sets_label = request->patch.labels.items[0].value != NULL;
    }
    memcpy(pair->name, target->name, name_bytes);
    vector_append(&matcher->open, pair);
}

static struct request_pair *take(struct request_matcher *matcher, uint64_t recorded_id,
                                 int64_t before_ms)
{
    for (size_t i = 0; i < matcher->open.count; i++) {
        struct request_pair *pair = matcher->open.items[i];
        if (pair->since_ms >= before_ms) {
            break;
        }
        if (pair->ids[SIDE_RECORDED] == recorded_id) {
            vector_remove_at(&matcher->open, i);
            return pair;
        }
    }
    return NULL;
}

struct request_pair *request_matcher_take_answered(struct request_matcher *matcher,
                                                   uint64_t recorded_id)
{
    assert(recorded_id != 0);
    return take(matcher, recorded_id, TIME_NEVER);
}

struct request_pair *request_matcher_take_abandoned(struct request_matcher *matcher, int64_t now_ms)
{
    return take(matcher, 0, now_ms - PAIRING_TIMEOUT_MS);
}

struct request_pair *request_matcher_take_label_patch(struct request_matcher *matcher)
{
    for (size_t i = 0; i < matcher->open.count; i++) {
        struct request_pair *pair = matcher->open.items[i];
        if (pair->only_labels && pair->ids[SIDE_RECORDED] == 0) {
            vector_remove_at(&matcher->open, i);
            return pair;
        }
    }
    return NULL;
}
