#include "adapters/record/deeds.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/model/timestamp.h"

enum {
    UNMATCHED_MAX = 10000 /* Far more than one step does, so no equal is waited for beyond it. */
};

struct deed {
    struct occasion occasion;
    char *subject; /* "Node/n1", or a call's description. */
    char *text;
};

struct attempt {
    char *node;
    char *patches[SIDE_COUNT];
};

static void remove_deed(struct deeds *deeds, size_t index)
{
    struct deed *deed = deeds->unmatched.items[index];
    vector_remove_at(&deeds->unmatched, index);
    free(deed->subject);
    free(deed->text);
    free(deed);
}

static void attempt_free(struct attempt *attempt)
{
    free(attempt->node);
    free(attempt->patches[SIDE_RECORDED]);
    free(attempt->patches[SIDE_REPLAYED]);
    free(attempt);
}

void deeds_fini(struct deeds *deeds)
{
    while (deeds->unmatched.count > 0) {
        remove_deed(deeds, deeds->unmatched.count - 1);
    }
    vector_fini(&deeds->unmatched);
    size_t cursor = 0;
    for (struct attempt *attempt; (attempt = map_next(&deeds->attempts, &cursor)) != NULL;) {
        attempt_free(attempt);
    }
    map_fini(&deeds->attempts);
}

const char *deed_describe_change(struct arena *arena, const struct change *change)
{
    return arena_format(arena, "%s %s %s, by %s/%s", change_action_name(change->action),
                        change_type_name(change->type), change_describe(arena, change),
                        kind_names(change->by.kind)->kind, change->by.name);
}

static void describe_pairs(struct buffer *out, const char *title, struct pairs pairs)
{
    for (size_t i = 0; i < pairs.count; i++) {
        const char *value = pairs.items[i].value;
        buffer_format(out, " %s %s%s%s", title, pairs.items[i].key, value != NULL ? "=" : "-",
                      value != NULL ? value : "");
    }
}

static const char *describe_patch(struct arena *arena, const struct node_patch *patch)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_text(&text, patch->sets_taints ? "patch taints [" : "patch");
    for (size_t i = 0; patch->sets_taints && i < patch->taints.count; i++) {
        const struct taint *taint = &patch->taints.items[i];
        buffer_format(&text, "%s%s", i > 0 ? ", " : "", taint_describe(arena, taint));
        if (taint->added_ms != TIME_UNSET) {
            buffer_format(&text, " since %s", timestamp_format(taint->added_ms, 0).text);
        }
    }
    buffer_append_text(&text, patch->sets_taints ? "]" : "");
    describe_pairs(&text, "label", patch->labels);
    describe_pairs(&text, "annotation", patch->annotations);
    return arena_text(arena, text.bytes);
}

static const char *describe_call(struct arena *arena, const struct request *request)
{
    const struct call *call = &request->call;
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_append_text(&text, VERB_NAMES[call->verb]);
    if (call->sets_replicas) {
        buffer_format(&text, " replicas %lld", (long long)call->replicas);
    }
    if (call->sets_grace) {
        buffer_format(&text, " grace %llds", (long long)call->grace_s);
    }
    describe_pairs(&text, "annotation", call->annotations);
    return arena_text(arena, text.bytes);
}

/* Also notes the patch as this side's last. */
static bool is_retry(struct deeds *deeds, enum side side, const char *node, const char *patch)
{
    struct attempt *attempt = map_get(&deeds->attempts, node);
    if (attempt == NULL) {
        attempt = memory_new(sizeof *attempt);
        attempt->node = text_copy(node);
        map_add(&deeds->attempts, attempt->node, attempt);
    }
    bool repeated = text_equal(attempt->patches[side], patch);
    text_replace(&attempt->patches[side], patch);
    return repeated;
}

void deeds_conclude(struct deeds *deeds, const char *node)
{
    struct attempt *attempt = map_get(&deeds->attempts, node);
    if (attempt != NULL) {
        map_remove(&deeds->attempts, node);
        attempt_free(attempt);
    }
}

static void match(struct deeds *deeds, struct occasion occasion, const char *subject,
                  const char *text)
{
    for (size_t i = 0; i < deeds->unmatched.count; i++) {
        const struct deed *other = deeds->unmatched.items[i];
        if (other->occasion.side != occasion.side && text_equal(other->subject, subject) &&
            text_equal(other->text, text)) {
            remove_deed(deeds, i);
            return;
        }
    }
    struct deed *deed = memory_new(sizeof *deed);
    *deed = (struct deed){occasion, text_copy(subject), text_copy(text)};
    vector_append(&deeds->unmatched, deed);
}

void deeds_add(struct deeds *deeds, const struct effect *effect, struct occasion occasion)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    if (effect->type == EFFECT_CHANGED) {
        const struct change *change = &effect->change;
        match(deeds, occasion, arena_format(&arena, "Node/%s", change->node.name),
              deed_describe_change(&arena, change));
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_PATCH_NODE) {
        const char *node = effect->request.target.name;
        const char *patch = describe_patch(&arena, &effect->request.patch);
        if (!is_retry(deeds, occasion.side, node, patch)) {
            match(deeds, occasion, arena_format(&arena, "Node/%s", node), patch);
        }
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_CALL &&
               verb_writes(effect->request.call.verb)) {
        match(deeds, occasion, effect->request.target.name,
              describe_call(&arena, &effect->request));
    }
}

void deeds_excuse_from(struct deeds *deeds, size_t line)
{
    for (size_t i = 0; i < deeds->unmatched.count; i++) {
        struct occasion *occasion = &((struct deed *)deeds->unmatched.items[i])->occasion;
        occasion->excused |= occasion->side == SIDE_REPLAYED && occasion->line >= line;
    }
}

/* Sets the oldest deed beside the first that the other side did to the same subject. */
static struct difference difference_of(const struct deeds *deeds, struct arena *arena)
{
    const struct deed *oldest = deeds->unmatched.items[0];
    struct difference difference = {
        .line = oldest->occasion.line,
        .wall_ms = oldest->occasion.now.wall_ms,
        .subject = arena_text(arena, oldest->subject),
        .sides = {"nothing", "nothing"},
    };
    for (size_t i = deeds->unmatched.count; i-- > 0;) {
        const struct deed *deed = deeds->unmatched.items[i];
        if (text_equal(deed->subject, oldest->subject)) {
            difference.sides[deed->occasion.side] = arena_text(arena, deed->text);
        }
    }
    return difference;
}

bool deeds_differ(struct deeds *deeds, int64_t before_ms, struct arena *arena,
                  struct difference *difference)
{
    while (deeds->unmatched.count > 0) {
        const struct deed *oldest = deeds->unmatched.items[0];
        if (oldest->occasion.now.monotonic_ms >= before_ms &&
            deeds->unmatched.count <= UNMATCHED_MAX) {
            break;
        }
        if (!oldest->occasion.excused) {
            *difference = difference_of(deeds, arena);
            return true;
        }
        remove_deed(deeds, 0);
    }
    return false;
}
