#include "adapters/record/recorder.h"

#include <errno.h>
#include <unistd.h>

#include "adapters/codec/record/record_json.h"
#include "adapters/record/file.h"
#include "adapters/record/node_hashes.h"
#include "core/base/bloom_filter.h"
#include "core/base/memory.h"
#include "core/view.h"

#define AT_LIMIT "it has reached its size limit"

enum {
    END_MARKER_BYTES = 64,
    LINES_BYTES_KEPT = 64 * 1024,
};

struct recorder {
    struct recorder_options options;
    const struct engine *engine;
    struct log_port log;

    int file; /* -1 once the recording has ended. */
    size_t file_bytes;
    size_t file_bytes_max;
    bool rotates;
    int64_t deadline_ms;
    struct map node_hashes;
    struct bloom_filter unread_keys;
    /* A new file begins with these two, and with the engine's caches. */
    int64_t lead_until_ms;
    enum input_type watch_states[KIND_COUNT]; /* Each kind's last input about its list or watch. */

    struct buffer lines; /* Of the current step. */
    struct arena arena;
};

static void close_file(struct recorder *recorder)
{
    if (recorder->file >= 0) {
        (void)close(recorder->file);
    }
    recorder->file = -1;
    map_free_entries(&recorder->node_hashes);
}

static void give_up(struct recorder *recorder, const char *cause)
{
    LOG(recorder->log, LOG_WARNING, "recording stopped", {"file", recorder->options.path},
        {"cause", cause});
    close_file(recorder);
}

/* Unbuffered, so that kill -9 loses no step. False, with errno set, if it failed. */
static bool write_lines(struct recorder *recorder)
{
    struct span lines = {recorder->lines.bytes, recorder->lines.length};
    if (!record_file_append(recorder->file, recorder->file_bytes, lines)) {
        return false;
    }
    recorder->file_bytes += lines.length;
    if (recorder->lines.capacity > LINES_BYTES_KEPT) {
        buffer_fini(&recorder->lines);
    }
    buffer_truncate(&recorder->lines, 0);
    return true;
}

static bool write_end(struct recorder *recorder, enum recording_end end)
{
    buffer_truncate(&recorder->lines, 0);
    record_encode(&recorder->lines, &(struct record){.type = RECORD_END, .end = end});
    return write_lines(recorder);
}

static bool lines_fit(const struct recorder *recorder)
{
    return recorder->file_bytes + recorder->lines.length + END_MARKER_BYTES <=
           recorder->file_bytes_max;
}

static void commit_lines(struct recorder *recorder)
{
    if (!lines_fit(recorder)) {
        give_up(recorder, write_end(recorder, RECORDING_FULL) ? AT_LIMIT : strerror(errno));
    } else if (!write_lines(recorder)) {
        give_up(recorder, strerror(errno));
    }
}

static void add_header(struct recorder *recorder, bool continued)
{
    const struct recorder_options *options = &recorder->options;
    record_encode(&recorder->lines,
                  &(struct record){RECORD_HEADER, options->engine, .release = options->release,
                                   .continued = continued});
}

struct recorder *recorder_new(const struct recorder_options *options, const struct engine *engine,
                              struct log_port log, struct error *error)
{
    assert(options->max_bytes >= RECORDER_BYTES_MIN);
    int file = record_file_create(options->path, log);
    int cause = errno;
    if (file < 0 && cause != ENOSPC && cause != EDQUOT) {
        error_set(error, "cannot record to %s: %s", options->path, strerror(cause));
        return NULL;
    }
    struct recorder *recorder = memory_new(sizeof *recorder);
    *recorder = (struct recorder){*options, engine, log, file, .deadline_ms = TIME_NEVER};
    if (file < 0) {
        give_up(recorder, strerror(cause));
        return recorder;
    }
    recorder->rotates = record_file_is_regular(file);
    recorder->file_bytes_max = options->max_bytes / (recorder->rotates ? 2 : 1);
    add_header(recorder, false);
    commit_lines(recorder);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder == NULL) {
        return;
    }
    if (recorder->file >= 0 && !write_end(recorder, RECORDING_STOPPED)) {
        give_up(recorder, strerror(errno));
    }
    close_file(recorder);
    buffer_fini(&recorder->lines);
    arena_fini(&recorder->arena);
    free(recorder);
}

/* Other annotations can hold anything, secrets included, and decide nothing. */
static struct node without_unread_annotations(struct recorder *recorder, const struct node *node)
{
    struct node seen = *node;
    seen.annotations = (struct string_map){0};
    for (size_t i = 0; i < node->annotations.count; i++) {
        if (engine_reads_annotation(recorder->engine, node->annotations.items[i].key)) {
            *ARENA_APPEND(&recorder->arena, &seen.annotations) = node->annotations.items[i];
        }
    }
    return seen;
}

/* The engine's Bloom filter of dropped keys decides whether a NodeConfig needs the nodes listed
 * again. Placeholders set the same bits in a replay. Returns whether any were added. */
static bool add_placeholders(struct recorder *recorder, const struct node *node, struct node *seen)
{
    struct arena *arena = &recorder->arena;
    struct string_map placeholders = {0};
    for (size_t i = 0; i < node->annotations.count; i++) {
        const char *key = node->annotations.items[i].key;
        if (string_map_find(seen->annotations, key) == NULL &&
            bloom_filter_add(&recorder->unread_keys, key)) {
            string_map_put(arena, &placeholders, bloom_filter_placeholder(arena, key), "");
        }
    }
    seen->annotations = string_map_patched(arena, seen->annotations, placeholders);
    return placeholders.count > 0;
}

static void add_input(struct recorder *recorder, const struct input *input, struct instant now)
{
    struct record record = {
        .type = RECORD_INPUT,
        .now = now,
        .late = recorder->deadline_ms < now.monotonic_ms - RECORDING_LATE_MS,
        .input = *input,
    };
    bool of_nodes = input->kind == KIND_NODE;
    if (input->type == INPUT_UPSERT_NODE) {
        record.node = without_unread_annotations(recorder, input->node);
        bool changed = node_hashes_update(&recorder->node_hashes, &record.node);
        changed |= add_placeholders(recorder, input->node, &record.node);
        record.type = changed ? RECORD_INPUT : RECORD_HEARTBEAT;
    } else if (input->type == INPUT_REPLY) {
        record.reply = *input->reply;
        if (record.reply.type != REQUEST_DYNAMIC || record.reply.outcome != OUTCOME_DONE) {
            record.reply.answer = (struct answer){.next_page = "", .plural = ""};
        }
    } else if (input->type == INPUT_DELETE && of_nodes) {
        map_free_entry(&recorder->node_hashes, input->name);
    } else if ((input->type == INPUT_SYNC_BEGIN || input->type == INPUT_KIND_ABSENT) && of_nodes) {
        map_free_entries(&recorder->node_hashes);
    }
    record_encode(&recorder->lines, &record);
}

static void add_effect(struct recorder *recorder, struct effect effect)
{
    record_encode(&recorder->lines, &(struct record){.type = RECORD_EFFECT, .effect = effect});
}

static void add_step(struct recorder *recorder, const struct input *input, struct instant now,
                     struct effects effects)
{
    add_input(recorder, input, now);
    for (size_t i = 0; i < effects.count; i++) {
        if (record_keeps_effect(&effects.items[i])) {
            add_effect(recorder, effects.items[i]);
        }
    }
}

/* Each of these three returns why it failed, or NULL. */

static const char *write_opening(struct recorder *recorder, struct input input, struct instant now)
{
    add_input(recorder, &input, now);
    arena_reset(&recorder->arena);
    /* A file that is half full from the start would be rotated without end. */
    if (recorder->file_bytes + recorder->lines.length > recorder->file_bytes_max / 2) {
        return AT_LIMIT;
    }
    return write_lines(recorder) ? NULL : strerror(errno);
}

/* A kind's cache as a list, and then how its watch stands. */
static const char *write_cache(struct recorder *recorder, enum kind kind, struct instant now)
{
    const struct engine *engine = recorder->engine;
    enum input_type state = recorder->watch_states[kind];
    add_effect(recorder, (struct effect){.type = EFFECT_SYNC, .kind = kind});
    enum input_type first = state == INPUT_KIND_ABSENT ? state : INPUT_SYNC_BEGIN;
    const char *failure = write_opening(recorder, (struct input){.type = first, .kind = kind}, now);
    for (size_t i = 0; failure == NULL && i < view_count(engine, kind); i++) {
        struct input input = {.type = INPUT_UPSERT_OBJECT, .kind = kind};
        if (kind == KIND_NODE) {
            input = (struct input){INPUT_UPSERT_NODE, kind, .node = view_node(engine, i)};
        } else {
            input.object = (struct object *)view_object(engine, kind, i);
        }
        failure = write_opening(recorder, input, now);
    }
    if (failure == NULL && state != first) {
        failure =
            write_opening(recorder, (struct input){.type = INPUT_SYNC_END, .kind = kind}, now);
    }
    if (failure == NULL && state == INPUT_WATCH_LOST) {
        failure = write_opening(
            recorder, (struct input){state, kind, .message = "before this file began"}, now);
    }
    return failure;
}

static const char *write_beginning(struct recorder *recorder, struct instant now)
{
    add_header(recorder, true);
    const char *failure = write_opening(
        recorder, (struct input){.type = INPUT_LEAD, .lead_until_ms = recorder->lead_until_ms},
        now);
    for (enum kind kind = 0; failure == NULL && kind < KIND_COUNT; kind++) {
        if (view_kind_is_watched(recorder->engine, kind)) {
            failure = write_cache(recorder, kind, now);
        }
    }
    return failure;
}

/* Goes on in a new file, or else ends the recording and leaves the full file where it is. */
static void rotate(struct recorder *recorder, struct instant now)
{
    const char *path = recorder->options.path;
    if (!write_end(recorder, RECORDING_FULL)) {
        give_up(recorder, strerror(errno));
        return;
    }
    close_file(recorder);
    recorder->file = record_file_create_next(path);
    recorder->file_bytes = 0;
    const char *failure = recorder->file >= 0 ? write_beginning(recorder, now) : strerror(errno);
    if (failure == NULL && !record_file_rotate(path)) {
        failure = strerror(errno);
    }
    if (failure != NULL) {
        give_up(recorder, failure);
        record_file_discard_next(path);
    }
}

static bool is_about_watch(const struct input *input)
{
    return input->type == INPUT_SYNC_BEGIN || input->type == INPUT_SYNC_END ||
           input->type == INPUT_WATCH_LOST || input->type == INPUT_WATCH_RESUMED ||
           input->type == INPUT_KIND_ABSENT;
}

void recorder_stepped(void *context, const struct input *input, struct instant now,
                      struct effects effects)
{
    struct recorder *recorder = context;
    if (recorder->file < 0) {
        return;
    }
    if (input->type == INPUT_LEAD) {
        recorder->lead_until_ms = input->lead_until_ms;
    } else if (is_about_watch(input)) {
        recorder->watch_states[input->kind] = input->type;
    }
    add_step(recorder, input, now, effects);
    if (recorder->rotates && !lines_fit(recorder)) {
        rotate(recorder, now);
        if (recorder->file >= 0 && !is_about_watch(input)) { /* The new file began with that. */
            add_step(recorder, input, now, effects);
        }
    }
    if (recorder->file >= 0) {
        commit_lines(recorder);
    }
    /* The caches already show the step that does not fit, so a replay would not report its change.
     * Rotating a little early makes such a step rare. */
    if (recorder->rotates && recorder->file >= 0 &&
        recorder->file_bytes > recorder->file_bytes_max - recorder->file_bytes_max / 16) {
        rotate(recorder, now);
    }
    arena_reset(&recorder->arena);
    recorder->deadline_ms = engine_deadline_ms(recorder->engine, now);
}
