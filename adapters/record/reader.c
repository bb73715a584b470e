#include "adapters/record/reader.h"

#include <errno.h>
#include <stdio.h>

#include "core/base/limits.h"
#include "core/base/memory.h"

enum {
    BLOCK_BYTES = 64 * 1024
};

struct reader {
    const char *path;
    FILE *file;
    struct buffer bytes;
    size_t line_start; /* Of the next line, in `bytes`. */

    struct engine_options options;
    bool continued;
    bool has_input;
    struct instant now;
    struct recorded_state state;
    struct arena arena;
    struct recorded current;
};

/* The line is empty at the end of the file. Text after the last newline was torn by a kill. */
static bool read_line(struct reader *reader, struct span *line, struct error *error)
{
    struct buffer *bytes = &reader->bytes;
    for (size_t searched = 0;;) {
        const char *start = buffer_string(bytes) + reader->line_start;
        size_t available = bytes->length - reader->line_start;
        const char *newline = memchr(start + searched, '\n', available - searched);
        *line = (struct span){start, newline != NULL ? (size_t)(newline - start) + 1 : 0};
        if (newline != NULL || feof(reader->file)) {
            reader->line_start += line->length;
            return true;
        }
        if (available > LIMIT_OBJECT_BYTES) {
            return error_set(error, "the line is longer than 8 MiB");
        }
        searched = available;
        buffer_consume(bytes, reader->line_start);
        reader->line_start = 0;
        char block[BLOCK_BYTES];
        buffer_append(bytes, block, fread(block, 1, sizeof block, reader->file));
        if (ferror(reader->file)) {
            return error_set(error, "%s", strerror(errno));
        }
    }
}

static bool read_record(struct reader *reader, struct error *error)
{
    struct record *record = &reader->current.record;
    record_fini(record);
    arena_reset(&reader->arena);
    reader->current.line++;
    struct span line;
    if (!read_line(reader, &line, error)) {
        return false;
    }
    if (line.length == 0) {
        *record = (struct record){.type = RECORD_END, .end = RECORDING_UNFINISHED};
        return true;
    }
    return record_decode(line, &reader->arena, record, error);
}

static bool locate(const struct reader *reader, struct error *error)
{
    return error_wrap(error, "%s: line %zu", reader->path, reader->current.line);
}

static bool read_header(struct reader *reader, struct error *error)
{
    if (!read_record(reader, error)) {
        return false;
    }
    reader->options = reader->current.record.options;
    reader->continued = reader->current.record.continued;
    return reader->current.record.type == RECORD_HEADER ||
           error_set(error, "this is not the header of a recording");
}

struct reader *reader_new(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct reader *reader = memory_new(sizeof *reader);
    reader->path = path;
    reader->file = file;
    if (!read_header(reader, error)) {
        locate(reader, error);
        reader_free(reader);
        return NULL;
    }
    return reader;
}

void reader_free(struct reader *reader)
{
    if (reader != NULL) {
        record_fini(&reader->current.record);
        recorded_state_fini(&reader->state);
        arena_fini(&reader->arena);
        buffer_fini(&reader->bytes);
        (void)fclose(reader->file);
        free(reader);
    }
}

const struct engine_options *reader_options(const struct reader *reader)
{
    return &reader->options;
}

bool reader_is_continued(const struct reader *reader)
{
    return reader->continued;
}

const struct node *reader_node(const struct reader *reader, const char *name)
{
    return recorded_state_node(&reader->state, name);
}

static bool take_input(struct reader *reader, struct record *record, struct error *error)
{
    if (record->now.monotonic_ms < reader->now.monotonic_ms) {
        return error_set(error, "the monotonic clock runs backwards");
    }
    reader->has_input = true;
    reader->now = record->now;
    if (record->type == RECORD_INPUT) {
        reader->current.change = recorded_state_apply(&reader->state, &record->input);
        return true;
    }
    const struct node *known = reader_node(reader, record->node.name);
    if (known == NULL) {
        return error_set(error, "a heartbeat of the unknown node \"%.253s\"", record->node.name);
    }
    struct node beat = record->node;
    record->node = *known;
    record->node.resource_version = beat.resource_version;
    reader->current.has_heartbeat_times = beat.conditions.count > 0;
    if (beat.conditions.count == 0) {
        return true;
    }
    if (beat.conditions.count != known->conditions.count) {
        return error_set(error, "heartbeats: there must be one for each of the node's conditions");
    }
    for (size_t i = 0; i < beat.conditions.count; i++) {
        uint32_t heartbeat_s = beat.conditions.items[i].heartbeat_s;
        beat.conditions.items[i] = known->conditions.items[i];
        beat.conditions.items[i].heartbeat_s = heartbeat_s;
    }
    record->node.conditions = beat.conditions;
    return true;
}

static bool take_end(struct reader *reader, struct error *error)
{
    struct span line;
    reader->current.line++;
    return read_line(reader, &line, error) &&
           (line.length == 0 || error_set(error, "there is more after the end marker"));
}

static bool take_record(struct reader *reader, struct record *record, struct error *error)
{
    switch (record->type) {
    case RECORD_INPUT:
    case RECORD_HEARTBEAT:
        return take_input(reader, record, error);
    case RECORD_EFFECT:
        record->now = reader->now;
        return reader->has_input || error_set(error, "an effect comes before any input");
    case RECORD_END:
        record->now = reader->now;
        return take_end(reader, error);
    case RECORD_HEADER:
        return error_set(error, "a second recording begins here");
    }
    panic("record type out of range");
}

const struct recorded *reader_next(struct reader *reader, struct error *error)
{
    if (read_record(reader, error) && take_record(reader, &reader->current.record, error)) {
        return &reader->current;
    }
    locate(reader, error);
    return NULL;
}
