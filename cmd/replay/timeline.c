#include "cmd/replay/timeline.h"

#include <inttypes.h>
#include <string.h>

#include "adapters/record/action_diff.h"
#include "core/model/timestamp.h"

void timeline_fini(struct timeline *timeline)
{
    map_free_entries(&timeline->statuses);
    history_preview_fini(&timeline->history);
    arena_fini(&timeline->arena);
}

static const char *subject_of(struct timeline *timeline, enum kind kind, const char *name)
{
    const struct kind_names *names = kind_names(kind);
    return name != NULL ? arena_format(&timeline->arena, "%s/%s", names->kind, name)
                        : names->plural;
}

static void print_about(struct timeline *timeline, int64_t wall_ms, const char *node,
                        const char *subject, const char *text)
{
    if (timeline_filter_admits(&timeline->filter, wall_ms, node, text)) {
        timeline->lines++;
        line_print(timeline->output, "%s  %s  %s", timestamp_format(wall_ms, 3).text, subject,
                   text);
    }
}

static void show_operator(struct timeline *timeline, int64_t wall_ms, const char *text)
{
    print_about(timeline, wall_ms, NULL, "operator", text);
}

void timeline_line(struct timeline *timeline, int64_t wall_ms, enum kind kind, const char *name,
                   const char *text)
{
    print_about(timeline, wall_ms, kind == KIND_NODE ? name : NULL,
                subject_of(timeline, kind, name), text);
}

static void show_conditions(struct timeline *timeline, int64_t wall_ms, const struct node *before,
                            const struct node *node)
{
    for (size_t i = 0; i < node->conditions.count; i++) {
        const struct node_condition *now = &node->conditions.items[i];
        const struct node_condition *was = node_condition(before, now->type);
        if (was == NULL || was->status != now->status) {
            const char *reason = node_condition_detail(node, now->type).reason;
            timeline_line(timeline, wall_ms, KIND_NODE, node->name,
                          arena_format(&timeline->arena, "condition %s is %s%s%s", now->type,
                                       condition_status_name(now->status),
                                       reason[0] != '\0' ? ": " : "", reason));
        }
    }
    for (size_t i = 0; i < before->conditions.count; i++) {
        const char *type = before->conditions.items[i].type;
        if (node_condition(node, type) == NULL) {
            timeline_line(timeline, wall_ms, KIND_NODE, node->name,
                          arena_format(&timeline->arena, "condition %s is absent", type));
        }
    }
    if (before->boot_id != NULL && node->boot_id != NULL &&
        !string_equal(before->boot_id, node->boot_id)) {
        timeline_line(timeline, wall_ms, KIND_NODE, node->name, "has rebooted");
    }
}

/* NULL if it is not worth a line. */
static const char *describe_object_change(const struct object *object,
                                          const struct recorded_state_change *change)
{
    const struct object *before = change->object_before;
    if (object->deleting) {
        return before == NULL || !before->deleting ? "being deleted" : NULL;
    }
    if (before == NULL) {
        return change->listing ? "exists" : "created";
    }
    return object_spec_is_new(object, before) ? "changed" : NULL;
}

void timeline_show_cluster(struct timeline *timeline, const struct recorded *recorded)
{
    if (recorded->record.type != RECORD_INPUT ||
        kind_names(recorded->record.input.kind)->read_only) {
        return; /* Namespaces come and go by the thousand, and bear on no node. */
    }
    struct arena *arena = &timeline->arena;
    arena_reset(arena);
    const struct input *input = &recorded->record.input;
    const struct recorded_state_change *change = &recorded->change;
    int64_t wall_ms = recorded->record.now.wall_ms;
    for (size_t i = 0; i < change->gone.count; i++) {
        timeline_line(timeline, wall_ms, input->kind, change->gone.items[i], "deleted");
        map_free_entry(&timeline->statuses,
                       subject_of(timeline, input->kind, change->gone.items[i]));
    }
    if (input->type == INPUT_UPSERT_NODE && change->node_before != NULL) {
        show_conditions(timeline, wall_ms, change->node_before, input->node);
    } else if (input->type == INPUT_UPSERT_NODE && !change->listing) {
        timeline_line(timeline, wall_ms, KIND_NODE, input->node->name, "created");
    } else if (input->type == INPUT_UPSERT_OBJECT &&
               describe_object_change(input->object, change) != NULL) {
        timeline_line(timeline, wall_ms, input->kind, input->object->name,
                      describe_object_change(input->object, change));
    } else if (input->type == INPUT_SYNC_END &&
               (change->count > 0 || !kind_names(input->kind)->optional)) {
        timeline_line(timeline, wall_ms, input->kind, NULL,
                      arena_format(arena, "listed: %zu", change->count));
    } else if (input->type == INPUT_WATCH_LOST) {
        timeline_line(timeline, wall_ms, input->kind, NULL,
                      arena_format(arena, "watch lost: %s", input->message));
    } else if (input->type == INPUT_WATCH_RESUMED) {
        timeline_line(timeline, wall_ms, input->kind, NULL, "watch resumed");
    }
}

void timeline_show_process(struct timeline *timeline, const struct record *record)
{
    if (record->type != RECORD_INPUT) {
        return;
    }
    if (record->input.type == INPUT_SHUTDOWN) {
        show_operator(timeline, record->now.wall_ms, "stopping");
    } else if (record->input.type == INPUT_LEAD) {
        bool led = record->now.monotonic_ms < timeline->lead_until_ms;
        timeline->lead_until_ms = record->input.lead_until_ms;
        if (led != (record->now.monotonic_ms < timeline->lead_until_ms)) {
            show_operator(timeline, record->now.wall_ms, led ? "no longer leading" : "leading");
        }
    }
}

static void show_log_entry(struct timeline *timeline, int64_t wall_ms,
                           const struct log_entry *log_entry)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text, "warning: %s", log_entry->message);
    for (size_t i = 0; i < LOG_ENTRY_FIELDS_MAX && log_entry->fields[i].key != NULL; i++) {
        buffer_format(&text, "%s%s %s", i > 0 ? ", " : ": ", log_entry->fields[i].key,
                      log_entry->fields[i].value);
    }
    show_operator(timeline, wall_ms, text.bytes);
}

/* A warning is shown by its line in the log, which has the detail. */
static void show_repair(struct timeline *timeline, int64_t wall_ms,
                        const struct repair_progress *repair)
{
    if (repair->result == RESULT_DUE) {
        timeline_line(timeline, wall_ms, KIND_NODE, repair->node.name,
                      arena_format(&timeline->arena, "repair step is due: %s, by %s", repair->step,
                                   repair->owner.name));
    } else if (!repair->reason->warning) {
        timeline_line(timeline, wall_ms, KIND_NODE, repair->node.name, repair->reason->name);
    }
}

static void show_effect(struct timeline *timeline, int64_t wall_ms, const struct effect *effect)
{
    struct arena *arena = &timeline->arena;
    if (effect->type == EFFECT_CHANGED) {
        const struct change *change = &effect->change;
        timeline->changes++;
        timeline_line(
            timeline, wall_ms, KIND_NODE, change->node.name,
            arena_format(arena, "%s: %s", action_describe_change(arena, change), change->why));
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_DYNAMIC &&
               verb_writes(effect->request.call.verb)) {
        show_operator(timeline, wall_ms, effect->request.target.name);
    } else if (effect->type == EFFECT_POD_REMOVED && !effect->pod_removal.unconfirmed) {
        const struct pod_removal *removal = &effect->pod_removal;
        timeline_line(timeline, wall_ms, KIND_NODE, removal->node.name,
                      arena_format(arena, "pod %s/%s is %s", removal->namespace, removal->name,
                                   removal->deleted ? "deleted" : "evicted"));
    } else if (effect->type == EFFECT_REPAIR) {
        show_repair(timeline, wall_ms, &effect->repair);
    } else if (effect->type == EFFECT_LOG && effect->log_entry.level >= LOG_WARNING) {
        show_log_entry(timeline, wall_ms, &effect->log_entry);
    }
}

void timeline_show_recorded(struct timeline *timeline, const struct record *record)
{
    const struct effect *effect = &record->effect;
    const struct event *event = &effect->event;
    arena_reset(&timeline->arena);
    if (effect->type != EFFECT_EVENT) {
        show_effect(timeline, record->now.wall_ms, effect);
        return;
    }
    /* A repair's Event is on its node and on its owner, and a change has a line of its own. */
    enum reason reason = reason_find(event->reason);
    bool of_repair = reason != REASON_COUNT && reason_info(reason)->result != RESULT_NONE;
    if (of_repair ? event->regarding.kind == KIND_NODE : event->warning) {
        timeline_line(timeline, record->now.wall_ms, event->regarding.kind, event->regarding.name,
                      arena_format(&timeline->arena, "%s: %s", event->reason, event->note));
    }
}

void timeline_show_step(void *context, const struct input *input, struct instant now,
                        struct effects effects)
{
    struct timeline *timeline = context;
    struct arena *arena = &timeline->arena;
    arena_reset(arena);
    for (size_t i = 0; i < effects.count; i++) {
        show_effect(timeline, now.wall_ms, &effects.items[i]);
    }
    struct node_repairs repairs =
        history_preview_step(&timeline->history, timeline->engine, input, now, effects, arena);
    for (size_t i = 0; i < repairs.count; i++) {
        print_about(timeline, now.wall_ms, repairs.items[i].node_name,
                    arena_format(arena, "NodeRepair/%s", repairs.items[i].name),
                    NODE_REPAIR_OUTCOMES[repairs.items[i].outcome]);
    }
}

/* Such as "status: NodesRemediated, 4 selected, 1 matched". The first condition is the main one. */
static void describe_status(struct buffer *text, const struct status *status)
{
    const char *separator = " ";
    buffer_append_string(text, "status:");
    for (size_t i = 0; i < status->conditions.count; i++) {
        const struct status_condition *condition = &status->conditions.items[i];
        if (i == 0 || condition->status != CONDITION_TRUE) {
            buffer_format(text, "%s%s", separator, condition->reason);
            separator = ", ";
        }
    }
    for (size_t i = 0; i < status->counts.count; i++) {
        const struct status_count *count = &status->counts.items[i];
        const char *suffix = strstr(count->field, "Count");
        size_t length = suffix != NULL ? (size_t)(suffix - count->field) : strlen(count->field);
        if (count->value != 0 && !string_equal(count->field, "observedGeneration")) {
            buffer_format(text, "%s%" PRId64 " %.*s", separator, count->value, (int)length,
                          count->field);
            separator = ", ";
        }
    }
}

/* Only a repair that has not begun, since no change to its node tells of it. */
static void describe_waiting_repairs(struct buffer *text, const struct status *status)
{
    size_t count = 0;
    for (size_t i = 0; i < status->repairs.count; i++) {
        const struct status_repair *repair = &status->repairs.items[i];
        if (status_repair_is_waiting(repair) && repair->message[0] != '\0' && count++ == 0) {
            buffer_format(text, "; %s: %s", repair->node, repair->message);
        }
    }
    if (count > 1) {
        buffer_format(text, "; %zu more repairs wait", count - 1);
    }
}

void timeline_show_status(struct timeline *timeline, int64_t wall_ms, const struct effect *effect)
{
    if (effect->type != EFFECT_REQUEST || effect->request.type != REQUEST_WRITE_STATUS) {
        return;
    }
    CLEANUP(buffer_fini) struct buffer text = {0};
    describe_status(&text, &effect->request.status);
    describe_waiting_repairs(&text, &effect->request.status);
    const struct target *target = &effect->request.target;
    const char *subject = subject_of(timeline, target->kind, target->name);
    uint64_t *shown = map_entry(&timeline->statuses, subject, sizeof *shown);
    if (*shown != string_hash(text.bytes)) {
        *shown = string_hash(text.bytes);
        timeline_line(timeline, wall_ms, target->kind, target->name, text.bytes);
    }
}

void timeline_show_end(struct timeline *timeline, enum recording_end end)
{
    if (timeline->lines == 0 && (timeline->filter.node != NULL || timeline->filter.since_ms != 0)) {
        line_print(timeline->output, "Nothing in the recording matches --node and --since.");
    }
    line_print(timeline->output, "%s", "");
    if (end == RECORDING_FULL) {
        line_print(timeline->output, "The recording ends here, at its size limit.");
    } else if (end == RECORDING_UNFINISHED) {
        line_print(timeline->output,
                   "The recording ends here without a marker: the operator was killed "
                   "or still runs, or its disk was full.");
    }
}
