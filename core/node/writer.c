#include "core/node/writer.h"

#include "core/base/memory.h"
#include "core/model/annotations.h"
#include "core/node/announce.h"
#include "core/step/write_gate.h"

enum {
    FLIGHTS_RESERVED = 2
};

struct node_write {
    struct node_record *record;
    struct write_gate gate;
    struct heap_entry timer;
    struct heap_entry revisit;
    bool wants_revisit;
    bool counted_in_doubt;
    struct intent unconfirmed; /* Of the last write whose outcome is unknown. */
};

struct flight {
    uint64_t request_id;
    struct node_record *record; /* NULL once the node is gone. */
    const char *version;
    struct intent intent;
};

static void flight_free(struct flight *flight)
{
    intent_fini(&flight->intent);
    free(flight);
}

void node_writer_fini(struct node_writer *writer)
{
    assert(writer->active == 0);
    for (size_t i = 0; i < writer->flights.count; i++) {
        flight_free(writer->flights.items[i]);
    }
    vector_fini(&writer->flights);
    heap_fini(&writer->timers);
    heap_fini(&writer->revisits);
}

bool node_writer_has_room(const struct node_writer *writer)
{
    return writer->flights.count < writer->flights_max;
}

bool node_writer_has_spare_room(const struct node_writer *writer)
{
    return writer->flights.count == 0 ||
           writer->flights.count + FLIGHTS_RESERVED < writer->flights_max;
}

bool node_is_writable(const struct node_record *record)
{
    return record->write == NULL || record->write->gate.state == GATE_OPEN;
}

bool node_is_in_doubt(const struct node_record *record)
{
    return record->write != NULL && write_gate_is_in_doubt(&record->write->gate);
}

static struct node_write *write_of(struct node_writer *writer, struct node_record *record)
{
    if (record->write == NULL) {
        record->write = memory_new(sizeof *record->write);
        record->write->record = record;
        writer->active++;
    }
    return record->write;
}

/* Brings the heaps and counts in line with the gate, and drops a write with nothing left to do. */
static void refile(struct node_writer *writer, struct node_write *write)
{
    const char *name = write->record->node->name;
    bool open = write->gate.state == GATE_OPEN;
    bool due_for_revisit = open && write->wants_revisit;
    bool in_doubt = write_gate_is_in_doubt(&write->gate);
    writer->in_doubt = writer->in_doubt - write->counted_in_doubt + in_doubt;
    write->counted_in_doubt = in_doubt;

    heap_remove(&writer->timers, &write->timer);
    if (write_gate_deadline_ms(&write->gate) != TIME_NEVER) {
        heap_put(&writer->timers, &write->timer, write_gate_deadline_ms(&write->gate), name);
    }
    if (due_for_revisit) {
        if (write->revisit.position == 0) {
            heap_put(&writer->revisits, &write->revisit, ++writer->last_ticket, name);
        }
        return;
    }
    heap_remove(&writer->revisits, &write->revisit);
    if (open) {
        assert(!in_doubt);
        write->record->write = NULL;
        writer->active--;
        intent_fini(&write->unconfirmed);
        free(write);
    }
}

/* Asks for the node to be planned again, once it is writable and nothing more urgent waits. */
static void revisit(struct node_writer *writer, struct node_record *record)
{
    struct node_write *write = write_of(writer, record);
    write->wants_revisit = true;
    refile(writer, write);
}

struct node_record *node_writer_next_revisit(const struct node_writer *writer)
{
    struct heap_entry *first = heap_first(&writer->revisits);
    return first != NULL ? CONTAINER_OF(first, struct node_write, revisit)->record : NULL;
}

static bool bears_settle_mark(const struct node_record *record)
{
    return pairs_find(record->node->annotations, ANNOTATION_SETTLE) != NULL;
}

void node_writer_send(struct node_writer *writer, struct step *step, struct node_record *record,
                      struct intent *intent)
{
    struct node_write *write = write_of(writer, record);
    write->wants_revisit = false;
    if (bears_settle_mark(record)) {
        intent_annotate(intent, ANNOTATION_SETTLE, NULL);
    } else if (intent_is_empty(intent) && write->gate.unsettled) {
        /* A write that we no longer want could still land, until the version moves. */
        intent_annotate(intent, ANNOTATION_SETTLE, "v1");
    }

    if (intent_is_empty(intent)) {
        intent_fini(intent);
    } else {
        struct request request = {
            .type = REQUEST_PATCH_NODE,
            .target = {KIND_NODE, record->node->name, arena_text(&intent->arena, record->version)},
            .patch = intent->patch,
        };
        write_gate_send(&write->gate, step, request);
        struct flight *flight = memory_new(sizeof *flight);
        *flight = (struct flight){write->gate.request_id, record, request.target.version, *intent};
        *intent = (struct intent){0};
        vector_append(&writer->flights, flight);
    }
    refile(writer, write);
}

static struct flight *take_flight(struct node_writer *writer, uint64_t request_id)
{
    for (size_t i = 0; i < writer->flights.count; i++) {
        struct flight *flight = writer->flights.items[i];
        if (flight->request_id == request_id) {
            vector_remove_at(&writer->flights, i);
            return flight;
        }
    }
    return NULL;
}

static void announce_visible(struct step *step, struct intent *intent, const struct node *node)
{
    for (size_t i = 0; i < intent->changes.count; i++) {
        announce_change_if_visible(step, &intent->changes.items[i], node);
    }
    intent_fini(intent);
}

static void conclude(struct step *step, struct flight *flight, const struct reply *reply)
{
    struct node_record *record = flight->record;
    if (reply->outcome == OUTCOME_DONE && !text_equal(reply->version, flight->version)) {
        for (size_t i = 0; i < flight->intent.changes.count; i++) {
            announce_change(step, &flight->intent.changes.items[i]);
        }
        return;
    }
    if (record == NULL) {
        return;
    }
    STEP_LOG(step, reply_failure_level(reply), "node patch failed", {"node", record->node->name},
             {"cause", reply->outcome == OUTCOME_DONE ? "the server undid it" : reply->message});
}

/* Sees to it that a change whose reply was lost is announced too, and only once. */
static void track_unconfirmed(struct step *step, struct flight *flight, const struct reply *reply)
{
    struct node_record *record = flight->record;
    bool overtaken = !text_equal(record->version, flight->version);
    if (reply->outcome == OUTCOME_UNKNOWN && overtaken) {
        announce_visible(step, &flight->intent, record->node);
    } else if (reply->outcome == OUTCOME_UNKNOWN && flight->intent.changes.count > 0) {
        intent_fini(&record->write->unconfirmed);
        record->write->unconfirmed = flight->intent;
        flight->intent = (struct intent){0};
    } else if (reply->outcome == OUTCOME_DONE && !overtaken) {
        intent_fini(&record->write->unconfirmed);
    }
}

struct node_record *node_writer_on_reply(struct node_writer *writer, struct step *step,
                                         const struct reply *reply)
{
    struct flight *flight = take_flight(writer, reply->id);
    if (flight == NULL) {
        return NULL;
    }
    struct node_record *record = flight->record;
    conclude(step, flight, reply);
    if (record != NULL) {
        struct node_write *write = write_of(writer, record);
        track_unconfirmed(step, flight, reply);
        write_gate_on_reply(&write->gate, step, reply, record->version);
        write->wants_revisit |= reply->outcome != OUTCOME_DONE;
        refile(writer, write);
    }
    flight_free(flight);
    return record;
}

static bool has_flight(const struct node_writer *writer, const struct node_record *record)
{
    for (size_t i = 0; i < writer->flights.count; i++) {
        if (((const struct flight *)writer->flights.items[i])->record == record) {
            return true;
        }
    }
    return false;
}

void node_writer_on_new_version(struct node_writer *writer, struct step *step,
                                struct node_record *record)
{
    if (bears_settle_mark(record)) {
        revisit(writer, record);
    }
    struct node_write *write = record->write;
    if (write == NULL) {
        return;
    }
    if (has_flight(writer, record)) {
        intent_fini(&write->unconfirmed); /* A retry is out, and its reply will tell. */
    }
    announce_visible(step, &write->unconfirmed, record->node);
    write_gate_on_new_version(&write->gate);
    refile(writer, write);
}

void node_writer_forget(struct node_writer *writer, struct node_record *record)
{
    for (size_t i = 0; i < writer->flights.count; i++) {
        struct flight *flight = writer->flights.items[i];
        if (flight->record == record) {
            flight->record = NULL;
        }
    }
    if (record->write != NULL) {
        record->write->gate = (struct write_gate){0};
        record->write->wants_revisit = false;
        refile(writer, record->write);
    }
}

struct node_record *node_writer_wake(struct node_writer *writer, struct step *step)
{
    struct heap_entry *due = heap_take_due(&writer->timers, step->now.monotonic_ms);
    if (due == NULL) {
        return NULL;
    }
    struct node_record *record = CONTAINER_OF(due, struct node_write, timer)->record;
    write_gate_tick(&record->write->gate, step, KIND_NODE);
    revisit(writer, record);
    return record;
}
