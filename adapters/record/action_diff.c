#include "adapters/record/action_diff.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/model/annotations.h"
#include "core/model/timestamp.h"

enum {
    UNMATCHED_MAX = 10000 /* Far more than one step does, so a match is not awaited beyond it. */
};

struct action {
    struct action_source source;
    char *subject; /* "Node/n1", or a call's description. */
    char *text;
};

static void remove_action(struct action_diff *diff, size_t index)
{
    struct action *action = diff->unmatched.items[index];
    vector_remove_at(&diff->unmatched, index);
    free(action->subject);
    free(action->text);
    free(action);
}

void action_diff_fini(struct action_diff *diff)
{
    while (diff->unmatched.count > 0) {
        remove_action(diff, diff->unmatched.count - 1);
    }
    vector_fini(&diff->unmatched);
    map_free_entries(&diff->attempts);
}

const char *action_describe_change(struct arena *arena, const struct change *change)
{
    return arena_format(arena, "%s %s %s, by %s/%s", change_action_name(change->action),
                        change_type_name(change->type), change_describe(arena, change),
                        kind_names(change->by.kind)->kind, change->by.name);
}

static void describe_pairs(struct buffer *out, const char *title, struct string_map pairs,
                           const char *ignored_key)
{
    for (size_t i = 0; i < pairs.count; i++) {
        const char *value = pairs.items[i].value;
        if (!string_equal(pairs.items[i].key, ignored_key)) {
            buffer_format(out, " %s %s%s%s", title, pairs.items[i].key, value != NULL ? "=" : "-",
                          string_or_empty(value));
        }
    }
}

static const char *describe_patch(struct arena *arena, const struct node_patch *patch)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_string(&text, patch->sets_taints ? "patch taints [" : "patch");
    for (size_t i = 0; patch->sets_taints && i < patch->taints.count; i++) {
        const struct taint *taint = &patch->taints.items[i];
        buffer_format(&text, "%s%s", i > 0 ? ", " : "", taint_describe(arena, taint));
        if (taint->added_ms != TIME_UNSET) {
            buffer_format(&text, " since %s", timestamp_format(taint->added_ms, 0).text);
        }
    }
    buffer_append_string(&text, patch->sets_taints ? "]" : "");
    if (patch->sets_unschedulable) {
        buffer_append_string(&text, patch->unschedulable ? " cordon" : " uncordon");
    }
    describe_pairs(&text, "label", patch->labels, LABEL_TAINTED);
    describe_pairs(&text, "annotation", patch->annotations, NULL);
    return arena_string(arena, text.bytes);
}

static const char *describe_call(struct arena *arena, const struct request *request)
{
    const struct dynamic_request *call = &request->call;
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_string(&text, VERB_NAMES[call->verb]);
    if (call->sets_replicas) {
        buffer_format(&text, " replicas %lld", (long long)call->replicas);
    }
    if (call->sets_grace) {
        buffer_format(&text, " grace %llds", (long long)call->grace_s);
    }
    describe_pairs(&text, "annotation", call->annotations, NULL);
    return arena_string(arena, text.bytes);
}

/* Also notes the patch as this side's last. */
static bool is_retry(struct action_diff *diff, enum side side, const char *node, const char *patch)
{
    uint64_t *last = map_entry(&diff->attempts, node, SIDE_COUNT * sizeof *last);
    bool repeated = last[side] == string_hash(patch);
    last[side] = string_hash(patch);
    return repeated;
}

void action_diff_conclude(struct action_diff *diff, const char *node)
{
    map_free_entry(&diff->attempts, node);
}

static void match(struct action_diff *diff, struct action_source source, const char *subject,
                  const char *text)
{
    for (size_t i = 0; i < diff->unmatched.count; i++) {
        const struct action *other = diff->unmatched.items[i];
        if (other->source.side != source.side && string_equal(other->subject, subject) &&
            string_equal(other->text, text)) {
            remove_action(diff, i);
            return;
        }
    }
    struct action *action = memory_new(sizeof *action);
    *action = (struct action){source, string_copy(subject), string_copy(text)};
    vector_append(&diff->unmatched, action);
}

void action_diff_add(struct action_diff *diff, const struct effect *effect,
                     struct action_source source)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    if (effect->type == EFFECT_CHANGED) {
        const struct change *change = &effect->change;
        match(diff, source, arena_format(&arena, "Node/%s", change->node.name),
              action_describe_change(&arena, change));
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_PATCH_NODE) {
        const char *node = effect->request.target.name;
        const char *patch = describe_patch(&arena, &effect->request.patch);
        if (!patch_is_only_tainted_label(&effect->request.patch) &&
            !is_retry(diff, source.side, node, patch)) {
            match(diff, source, arena_format(&arena, "Node/%s", node), patch);
        }
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_DYNAMIC &&
               verb_writes(effect->request.call.verb)) {
        match(diff, source, effect->request.target.name, describe_call(&arena, &effect->request));
    }
}

void action_diff_excuse_from(struct action_diff *diff, size_t line)
{
    for (size_t i = 0; i < diff->unmatched.count; i++) {
        struct action_source *source = &((struct action *)diff->unmatched.items[i])->source;
        source->excused |= source->side == SIDE_REPLAYED && source->line >= line;
    }
}

/* Sets the oldest action beside the first that the other side did to the same subject. */
static struct difference difference_of(const struct action_diff *diff, struct arena *arena)
{
    const struct action *oldest = diff->unmatched.items[0];
    struct difference difference = {
        .line = oldest->source.line,
        .wall_ms = oldest->source.now.wall_ms,
        .subject = arena_string(arena, oldest->subject),
        .sides = {"nothing", "nothing"},
    };
    for (size_t i = diff->unmatched.count; i-- > 0;) {
        const struct action *action = diff->unmatched.items[i];
        if (string_equal(action->subject, oldest->subject)) {
            difference.sides[action->source.side] = arena_string(arena, action->text);
        }
    }
    return difference;
}

bool action_diff_differ(struct action_diff *diff, int64_t before_ms, struct arena *arena,
                        struct difference *difference)
{
    while (diff->unmatched.count > 0) {
        const struct action *oldest = diff->unmatched.items[0];
        if (oldest->source.now.monotonic_ms >= before_ms &&
            diff->unmatched.count <= UNMATCHED_MAX) {
            break;
        }
        if (!oldest->source.excused) {
            *difference = difference_of(diff, arena);
            return true;
        }
        remove_action(diff, 0);
    }
    return false;
}
