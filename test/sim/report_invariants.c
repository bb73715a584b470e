/* Every change to a node is reported once, by the process that made it: with an effect, which the
 * metrics count, a line in the log and an Event on the node. A process is excused only what it
 * could not know: if it died first, or lost the reply and was never shown the version that it made.
 */
#include <string.h>

#include "core/model/annotations.h"
#include "test/sim/check.h"

/* A value that a patch put on a node, or took off it. */
struct edit {
    enum change_type type;
    const char *key;
    const char *effect;
    const char *value;
    bool added;
    bool reported;
};

struct edits {
    struct edit *items;
    size_t count;
};

struct sent_patch {
    const char *sender;
    uint64_t id;
    const char *node;
    const char *base_version;
    const char *made_version; /* NULL unless it landed. */
    bool answered;
    bool reply_lost;
    bool made_version_seen;
    struct edits wanted; /* By the node as its sender knew it. */
    struct edits made;   /* On the server. */
};

struct report_log {
    struct sent_patch *items;
    size_t count;
};

static void populate(struct world *world)
{
    world->report_log = ARENA_NEW(&world->arena, struct report_log, 1);
}

static void add_edit(struct arena *arena, struct edits *edits, struct edit edit)
{
    edit.key = arena_string(arena, edit.key);
    edit.value = arena_string(arena, edit.value);
    edit.effect = arena_string(arena, edit.effect);
    *ARENA_APPEND(arena, edits) = edit;
}

static bool has_taint(const struct node *node, const struct taint *taint)
{
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *other = &node->taints.items[i];
        if (string_equal(other->key, taint->key) && string_equal(other->value, taint->value) &&
            string_equal(other->effect, taint->effect)) {
            return true;
        }
    }
    return false;
}

/* Notes all that `node` has and `other` lacks, but for our own bookkeeping. */
static void note_difference(struct world *world, struct edits *edits, const struct node *node,
                            const struct node *other, bool added)
{
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (!has_taint(other, taint)) {
            add_edit(&world->arena, edits,
                     (struct edit){CHANGE_TAINT, taint->key, taint->effect, taint->value,
                                   .added = added});
        }
    }
    if (node->unschedulable && !other->unschedulable) {
        add_edit(&world->arena, edits,
                 (struct edit){CHANGE_CORDON, "spec.unschedulable", "", "true", .added = added});
    }
    for (enum change_type type = CHANGE_LABEL; type <= CHANGE_ANNOTATION; type++) {
        struct string_map pairs = type == CHANGE_LABEL
                                      ? labels_to_string_map(&world->scratch, node->labels)
                                      : node->annotations;
        for (size_t i = 0; i < pairs.count; i++) {
            const char *key = pairs.items[i].key;
            if (!string_starts_with(key, ANNOTATION_PREFIX) &&
                !string_equal(pairs.items[i].value, node_value(other, type, key))) {
                add_edit(&world->arena, edits,
                         (struct edit){type, key, "", pairs.items[i].value, .added = added});
            }
        }
    }
}

static struct edits edits_between(struct world *world, const struct node *before,
                                  const struct node *after)
{
    struct edits edits = {0};
    note_difference(world, &edits, after, before, true);
    note_difference(world, &edits, before, after, false);
    return edits;
}

static struct edits edits_wanted(struct world *world, const struct inflight_request *sent)
{
    const struct node_patch *patch = &sent->request.patch;
    const struct node *known =
        observed_state_latest(&sent->sender->observed_state, sent->request.target.name);
    struct node next = *known;
    next.taints = patch->sets_taints ? patch->taints : known->taints;
    next.unschedulable = patch->sets_unschedulable ? patch->unschedulable : known->unschedulable;
    next.labels = labels_patched(&world->scratch, known->labels, patch->labels);
    next.annotations = string_map_patched(&world->scratch, known->annotations, patch->annotations);
    return edits_between(world, known, &next);
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    if (request->type == REQUEST_PATCH_NODE) {
        struct sent_patch patch = {
            .sender = sent->sender_name,
            .id = request->id,
            .node = arena_string(&world->arena, request->target.name),
            .base_version = arena_string(&world->arena, request->target.resource_version),
            .wanted = edits_wanted(world, sent),
        };
        *ARENA_APPEND(&world->arena, world->report_log) = patch;
    }
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    if (before == NULL) {
        return;
    }
    const struct node *after = memory_cluster_node(world->cluster, before->name);
    for (size_t p = 0; p < world->report_log->count; p++) {
        struct sent_patch *patch = &world->report_log->items[p];
        if (patch->sender == sent->sender_name && patch->id == sent->request.id) {
            patch->made_version = arena_string(&world->arena, after->resource_version);
            patch->made = edits_between(world, before, after);
        }
    }
}

static bool is_of(const struct sent_patch *patch, const struct process *process, const char *node)
{
    return patch->sender == process->name && string_equal(patch->node, node);
}

static bool is_known_to_sender(const struct sent_patch *patch)
{
    return patch->answered && (!patch->reply_lost || patch->made_version_seen);
}

static struct edit *find_unreported(struct edits edits, const struct change *change, bool added)
{
    for (size_t i = 0; i < edits.count; i++) {
        struct edit *edit = &edits.items[i];
        if (!edit->reported && edit->added == added && edit->type == change->type &&
            string_equal(edit->key, change->key) && string_equal(edit->effect, change->effect)) {
            return edit;
        }
    }
    return NULL;
}

/* A NodeConfig reports a new value and the loss of the old as one update. */
static bool mark_reported(struct edits edits, const struct change *change)
{
    bool added = change->action != CHANGE_REMOVE;
    struct edit *edit = find_unreported(edits, change, added);
    struct edit *other =
        change->by.kind == KIND_CONFIG ? find_unreported(edits, change, !added) : NULL;
    if (edit == NULL || (other != NULL) != (change->action == CHANGE_UPDATE) ||
        !string_equal(edit->value, change->value)) {
        return false;
    }
    edit->reported = true;
    if (other != NULL) {
        other->reported = true;
    }
    return true;
}

/* After a lost reply, another writer's like change cannot be told from the process's own. */
static bool may_mistake(const struct world *world, const struct sent_patch *lost)
{
    for (size_t p = 0; p < world->report_log->count; p++) {
        struct sent_patch *patch = &world->report_log->items[p];
        if (patch->sender == lost->sender && patch->made_version != NULL &&
            patch->made_version_seen && string_equal(patch->base_version, lost->base_version)) {
            return false;
        }
    }
    return true;
}

static void judge_report(struct world *world, const struct process *process,
                         const struct input *input, const struct change *change)
{
    bool on_success = input->type == INPUT_REPLY && input->reply->outcome == OUTCOME_DONE;
    /* A success reports its own patch. Otherwise the newest comes first, or an excused patch with
     * the same edit would take its report. */
    for (size_t p = world->report_log->count; p-- > 0;) {
        struct sent_patch *patch = &world->report_log->items[p];
        if (is_of(patch, process, change->node.name) &&
            (!on_success || patch->id == input->reply->id) && mark_reported(patch->made, change)) {
            if (patch->reply_lost) {
                world_reach(world, "changes reported although the reply was lost");
            }
            return;
        }
    }
    for (size_t p = 0; p < world->report_log->count; p++) {
        struct sent_patch *patch = &world->report_log->items[p];
        if (is_of(patch, process, change->node.name) && patch->reply_lost &&
            may_mistake(world, patch) && mark_reported(patch->wanted, change)) {
            return;
        }
    }
    world_fail(world,
               "%s reports a change of %s on %s that it did not make, or has reported before",
               process->name, change->key, change->node.name);
}

/* NULL if absent. */
static const char *log_entry_field(const struct log_entry *entry, const char *key)
{
    for (size_t i = 0; i < LOG_ENTRY_FIELDS_MAX; i++) {
        if (string_equal(entry->fields[i].key, key)) {
            return entry->fields[i].value;
        }
    }
    return NULL;
}

static void judge_forms(struct world *world, struct effects effects, const struct change *change)
{
    bool has_event = false;
    bool is_logged = false;
    for (const struct effect *effect = effects.items; effect < effects.items + effects.count;
         effect++) {
        if (effect->type == EFFECT_EVENT) {
            has_event |= string_equal(effect->event.regarding.uid, change->node.uid) &&
                         strstr(effect->event.note, change->key) != NULL;
        } else if (effect->type == EFFECT_LOG) {
            is_logged |=
                string_equal(log_entry_field(&effect->log_entry, "node"), change->node.name) &&
                string_equal(log_entry_field(&effect->log_entry, change_type_name(change->type)),
                             change_describe(&world->scratch, change));
        }
    }
    if (!has_event || !is_logged) {
        world_fail(world, "a change of %s on %s has no %s", change->key, change->node.name,
                   has_event ? "log line" : "Event");
    }
}

static void note_input(struct world *world, const struct process *process,
                       const struct input *input)
{
    if (input->type == INPUT_REPLY) {
        for (size_t p = 0; p < world->report_log->count; p++) {
            struct sent_patch *patch = &world->report_log->items[p];
            if (patch->sender == process->name && patch->id == input->reply->id) {
                patch->answered = true;
                patch->reply_lost = input->reply->outcome == OUTCOME_UNKNOWN;
            }
        }
    } else if (input->type == INPUT_UPSERT_NODE) {
        for (size_t p = 0; p < world->report_log->count; p++) {
            struct sent_patch *patch = &world->report_log->items[p];
            patch->made_version_seen |=
                is_of(patch, process, input->node->name) &&
                string_equal(patch->made_version, input->node->resource_version);
        }
    }
}

static void judge_step(struct world *world, const struct process *process,
                       const struct input *input, struct effects effects)
{
    note_input(world, process, input);
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED) {
            judge_report(world, process, input, &effect->change);
            judge_forms(world, effects, &effect->change);
        }
    }
}

static void judge_settled(struct world *world)
{
    for (size_t p = 0; p < world->report_log->count; p++) {
        struct sent_patch *patch = &world->report_log->items[p];
        for (size_t i = 0; is_known_to_sender(patch) && i < patch->made.count; i++) {
            if (!patch->made.items[i].reported) {
                world_fail(world, "%s never reported its change of %s on %s, at version %s",
                           patch->sender, patch->made.items[i].key, patch->node,
                           patch->made_version);
            }
        }
    }
}

const struct check REPORT_INVARIANTS = {
    .populate = populate,
    .judge_request = judge_request,
    .judge_write = judge_write,
    .judge_step = judge_step,
    .judge_settled = judge_settled,
    .milestones = {"changes reported although the reply was lost"},
};
