#include "core/cache/node_writer.h"

#include "core/base/memory.h"
#include "core/cache/report_change.h"
#include "core/io/pending_write.h"
#include "core/model/annotations.h"

enum {
    PATCHES_RESERVED = 2
};

struct node_write {
    struct cached_node *cached;
    struct pending_write pending;
    struct heap_entry timer;
    struct heap_entry requeue;
    bool wants_requeue;
    bool counted_unconfirmed;
    /* The changes of all patches of the cached version whose outcome is unknown. The next version
     * shows which of them were made. */
    struct changes unknown;
    struct arena unknown_arena;
};

struct inflight_patch {
    uint64_t request_id;
    struct cached_node *cached; /* NULL once the node is gone. */
    const char *resource_version;
    struct patch_builder builder; /* Keeps the changes that have not been reported. */
    bool overtaken;               /* The watch has shown a later version. */
    struct changes visible;       /* In the first such version. */
};

static void forget_unknown(struct node_write *write)
{
    arena_fini(&write->unknown_arena);
    write->unknown = (struct changes){0};
}

static void inflight_patch_free(struct inflight_patch *sent)
{
    patch_builder_fini(&sent->builder);
    free(sent);
}

void node_writer_fini(struct node_writer *writer)
{
    assert(writer->active == 0);
    for (size_t i = 0; i < writer->inflight.count; i++) {
        inflight_patch_free(writer->inflight.items[i]);
    }
    vector_fini(&writer->inflight);
    heap_fini(&writer->timers);
    heap_fini(&writer->requeues);
}

bool node_writer_has_room(const struct node_writer *writer)
{
    return writer->inflight.count < writer->inflight_max;
}

bool node_writer_has_spare_room(const struct node_writer *writer)
{
    return writer->inflight.count == 0 ||
           writer->inflight.count + PATCHES_RESERVED < writer->inflight_max;
}

bool node_is_writable(const struct cached_node *cached)
{
    return cached->write == NULL || cached->write->pending.state == PENDING_NONE;
}

unsigned node_count_unconfirmed(const struct cached_node *cached)
{
    return cached->write != NULL ? pending_write_count_unconfirmed(&cached->write->pending) : 0;
}

bool node_is_unconfirmed(const struct cached_node *cached)
{
    return node_count_unconfirmed(cached) > 0;
}

static struct node_write *write_of(struct node_writer *writer, struct cached_node *cached)
{
    if (cached->write == NULL) {
        cached->write = memory_new(sizeof *cached->write);
        cached->write->cached = cached;
        writer->active++;
    }
    return cached->write;
}

/* Brings the heaps and counts up to date, and frees a write that has nothing left to do. */
static void refile(struct node_writer *writer, struct node_write *write)
{
    const char *name = write->cached->node->name;
    bool writable = write->pending.state == PENDING_NONE;
    bool due_for_requeue = writable && write->wants_requeue;
    bool unconfirmed = pending_write_is_unconfirmed(&write->pending);
    writer->unconfirmed = writer->unconfirmed - write->counted_unconfirmed + unconfirmed;
    write->counted_unconfirmed = unconfirmed;

    heap_remove(&writer->timers, &write->timer);
    if (pending_write_deadline_ms(&write->pending) != TIME_NEVER) {
        heap_put(&writer->timers, &write->timer, pending_write_deadline_ms(&write->pending), name);
    }
    if (due_for_requeue) {
        if (write->requeue.position == 0) {
            heap_put(&writer->requeues, &write->requeue, ++writer->last_sequence, name);
        }
        return;
    }
    heap_remove(&writer->requeues, &write->requeue);
    if (writable) {
        assert(!unconfirmed);
        write->cached->write = NULL;
        writer->active--;
        forget_unknown(write);
        free(write);
    }
}

/* Asks for the node to be planned again, once it is writable and nothing more urgent waits. */
static void requeue(struct node_writer *writer, struct cached_node *cached)
{
    struct node_write *write = write_of(writer, cached);
    write->wants_requeue = true;
    refile(writer, write);
}

struct cached_node *node_writer_next_requeue(const struct node_writer *writer)
{
    struct heap_entry *first = heap_first(&writer->requeues);
    return first != NULL ? CONTAINER_OF(first, struct node_write, requeue)->cached : NULL;
}

static bool has_settle_annotation(const struct cached_node *cached)
{
    return string_map_find(cached->node->annotations, ANNOTATION_SETTLE) != NULL;
}

void node_writer_send(struct node_writer *writer, struct engine_context *ctx,
                      struct cached_node *cached, struct patch_builder *builder)
{
    struct node_write *write = write_of(writer, cached);
    write->wants_requeue = false;
    if (has_settle_annotation(cached)) {
        patch_builder_annotate(builder, ANNOTATION_SETTLE, NULL);
    } else if (patch_builder_is_empty(builder) && write->pending.unconfirmed > 0) {
        /* A write that we no longer want could still land, until the version moves. */
        patch_builder_annotate(builder, ANNOTATION_SETTLE, "v1");
    }

    if (patch_builder_is_empty(builder)) {
        patch_builder_fini(builder);
    } else {
        struct request request = {
            .type = REQUEST_PATCH_NODE,
            .target = {KIND_NODE, cached->node->name,
                       arena_string(&builder->arena, cached->resource_version)},
            .patch = builder->patch,
        };
        pending_write_send(&write->pending, ctx, request);
        struct inflight_patch *sent = memory_new(sizeof *sent);
        *sent = (struct inflight_patch){write->pending.request_id, cached,
                                        request.target.resource_version, .builder = *builder};
        *builder = (struct patch_builder){0};
        vector_append(&writer->inflight, sent);
    }
    refile(writer, write);
}

static struct inflight_patch *take_inflight_patch(struct node_writer *writer, uint64_t request_id)
{
    for (size_t i = 0; i < writer->inflight.count; i++) {
        struct inflight_patch *sent = writer->inflight.items[i];
        if (sent->request_id == request_id) {
            vector_remove_at(&writer->inflight, i);
            return sent;
        }
    }
    return NULL;
}

static struct changes visible_in(struct arena *arena, struct changes changes,
                                 const struct node *node)
{
    struct changes visible = {0};
    for (size_t i = 0; i < changes.count; i++) {
        if (change_is_visible(&changes.items[i], node)) {
            *ARENA_APPEND(arena, &visible) = changes.items[i];
        }
    }
    return visible;
}

static bool contains(struct changes changes, const struct change *change)
{
    for (size_t i = 0; i < changes.count; i++) {
        if (change_is_same(&changes.items[i], change)) {
            return true;
        }
    }
    return false;
}

static void remove_all(struct changes *changes, struct changes unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        if (!contains(unwanted, &changes->items[i])) {
            changes->items[kept++] = changes->items[i];
        }
    }
    changes->count = kept;
}

/* Each change is reported once: on the reply if that tells, or else when the watch shows it. */
static void report_reply(struct engine_context *ctx, struct inflight_patch *sent,
                         const struct reply *reply)
{
    struct changes *changes = &sent->builder.changes;
    struct cached_node *cached = sent->cached;
    struct node_write *waiting = cached != NULL && !sent->overtaken ? cached->write : NULL;
    if (reply->outcome == OUTCOME_DONE &&
        !string_equal(reply->resource_version, sent->resource_version)) {
        report_changes(ctx, *changes);
        if (waiting != NULL) {
            forget_unknown(waiting); /* Only one patch of a version can land. */
        }
        return;
    }
    if (cached != NULL) {
        CONTEXT_LOG(
            ctx, reply_failure_level(reply), "node patch failed", {"node", cached->node->name},
            {"cause", reply->outcome == OUTCOME_DONE ? "the server undid it" : reply->message});
    }
    if (reply->outcome == OUTCOME_UNKNOWN && waiting != NULL) {
        remove_all(changes, waiting->unknown);
        for (size_t i = 0; i < changes->count; i++) {
            struct change copy = change_copy(&waiting->unknown_arena, &changes->items[i]);
            *ARENA_APPEND(&waiting->unknown_arena, &waiting->unknown) = copy;
        }
    } else if (reply->outcome == OUTCOME_UNKNOWN) {
        report_changes(ctx, sent->visible);
    }
}

struct cached_node *node_writer_on_reply(struct node_writer *writer, struct engine_context *ctx,
                                         const struct reply *reply)
{
    struct inflight_patch *sent = take_inflight_patch(writer, reply->id);
    if (sent == NULL) {
        return NULL;
    }
    struct cached_node *cached = sent->cached;
    report_reply(ctx, sent, reply);
    if (cached != NULL) {
        struct node_write *write = write_of(writer, cached);
        pending_write_on_reply(&write->pending, ctx, reply, cached->resource_version);
        write->wants_requeue |= reply->outcome != OUTCOME_DONE;
        refile(writer, write);
    }
    inflight_patch_free(sent);
    return cached;
}

static void report_new_version(struct node_writer *writer, struct engine_context *ctx,
                               struct node_write *write)
{
    const struct node *node = write->cached->node;
    struct changes landed = visible_in(&ctx->arena, write->unknown, node);
    report_changes(ctx, landed);
    for (size_t i = 0; i < writer->inflight.count; i++) {
        struct inflight_patch *sent = writer->inflight.items[i];
        if (sent->cached == write->cached && !sent->overtaken) {
            sent->overtaken = true;
            remove_all(&sent->builder.changes, landed); /* A retry carries them too. */
            sent->visible = visible_in(&sent->builder.arena, sent->builder.changes, node);
        }
    }
    forget_unknown(write);
}

void node_writer_on_new_version(struct node_writer *writer, struct engine_context *ctx,
                                struct cached_node *cached)
{
    if (has_settle_annotation(cached)) {
        requeue(writer, cached);
    }
    struct node_write *write = cached->write;
    if (write == NULL) {
        return;
    }
    report_new_version(writer, ctx, write);
    pending_write_on_new_version(&write->pending);
    refile(writer, write);
}

void node_writer_forget(struct node_writer *writer, struct cached_node *cached)
{
    for (size_t i = 0; i < writer->inflight.count; i++) {
        struct inflight_patch *sent = writer->inflight.items[i];
        if (sent->cached == cached) {
            sent->cached = NULL;
        }
    }
    if (cached->write != NULL) {
        cached->write->pending = (struct pending_write){0};
        cached->write->wants_requeue = false;
        refile(writer, cached->write);
    }
}

struct cached_node *node_writer_wake(struct node_writer *writer, struct engine_context *ctx)
{
    struct heap_entry *due = heap_take_due(&writer->timers, ctx->now.monotonic_ms);
    if (due == NULL) {
        return NULL;
    }
    struct cached_node *cached = CONTAINER_OF(due, struct node_write, timer)->cached;
    pending_write_tick(&cached->write->pending, ctx, KIND_NODE);
    requeue(writer, cached);
    return cached;
}
