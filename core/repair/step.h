/* The interface of a repair step. Each is a file under steps/ and a row of steps/table.c.
 *
 * A step is a state machine whose phase is recorded on the node before it acts. It moves only
 * among its own phases, and leaves by a function of step_end.h or by a phase that is STEP_DONE.
 * A step keeps its own fields in the record, where they last as long as the repair.
 *
 * The ladder decides what follows, and does all that machine steps share: it counts attempts, times
 * them out, verifies the result and paces the owner. A node that goes during a machine step counts
 * as deleted by it: its budget slot is kept, and its replacement is verified.
 *
 * A function that takes a repair is one pass (request_cache.h). It returns with a call unanswered,
 * or after one of the functions of repair.h that end a pass. */
#pragma once

#include "core/base/error.h"
#include "core/cache/patch_builder.h"
#include "core/model/repair_steps.h"
#include "core/repair/record.h"

struct repair;

enum {
    STEP_ABSENT = -1
};

enum step_result {
    STEP_RUNNING,
    STEP_DONE,
};

struct phase {
    const char *name; /* Stored on nodes and shown in status. Unique among all steps. */

    /* Takes the step as far as the answers allow. NULL unless the result is STEP_RUNNING. Unless
     * the phase is uninterruptible, the node and the owner exist. */
    void (*run)(struct repair *repair);
    enum step_result result;
    const char *message; /* For status, in a phase that has no `run`. */

    bool uninterruptible; /* The ladder calls `run` even when the step is no longer wanted. */
    bool undoes;          /* `undo` leads here, and is not called again. Also uninterruptible. */
    bool keeps_taint;     /* The owner's taint must not come off in this phase. */
    bool withdrawable;    /* On a pause or a veto, the ladder calls `undo` and not `run`. */
    bool counts_pauses;   /* The ladder keeps repair_paused_ms(). */
    bool yields_slot;     /* In slow start. The step has to ask for one again before it goes on. */
};

enum recheck {
    RECHECK_PENDING, /* The caller must return. */
    RECHECK_HOLDS,
    RECHECK_STALE, /* The step has to be taken again. The pass has not ended. */
};

/* Something that a step made outside the node, and the record that would undo it. */
struct orphan {
    const char *node_name;
    const char *node_uid;
    const char *phase;
    struct record fields;
    bool reusable; /* A new repair of the same node would take it up, so it need not be undone. */
};

struct orphans {
    struct orphan *items;
    size_t count;
};

struct step_type {
    const char *name;  /* Its key in a spec. */
    const char *title; /* For messages: "the drain". */
    bool changes_machine;
    /* A step that is taken before this one even if the spec does not ask for it. */
    const struct step_type *needs;
    /* A step that this one runs itself, so the ladder does not unless a step between needs it. */
    const struct step_type *includes;
    const struct phase *phases;     /* Up to the first without a name. */
    const char *required_fields[2]; /* A record in one of its phases is damaged without these. */

    /* How long after the taint the step is due, or STEP_ABSENT if the spec does not ask for it. */
    int64_t (*after_ms)(const struct repair_steps *steps);

    /* For a step that mends the node in place. Each `begin` that advances is an attempt. At the
     * timeout the ladder calls repair_fail_step(), unless the phase is uninterruptible. */
    struct step_limits (*limits)(const struct repair_steps *steps);

    /* Optional. Checks a spec that asks for the step. The error starts with the field's path below
     * the step's key. */
    bool (*validate)(const struct repair_steps *steps, struct error *error);

    /* A clause for `explain` that says what the step would do. The spec may be invalid. */
    const char *(*describe)(const struct repair_steps *steps, struct arena *arena);

    /* Advances to the first phase, or says why not yet. The repair is eligible, due and has room.
     * Nothing is recorded so far, so it may read but must not write. The ladder may drop the
     * advance, and call again when slow start admits the node. */
    void (*begin)(struct repair *repair);

    /* Turns back from a running phase: advances to a phase that `undoes`, or calls
     * repair_end_step(). repair_ending() says why. The node and the owner may be gone. */
    void (*undo)(struct repair *repair);

    /* Optional, for a step that prepares the node. Whether its work still holds, asked right before
     * each later machine step that does not include it. Only reads. The owner exists. */
    enum recheck (*recheck)(struct repair *repair);

    /* Optional. Appends all that the step has made for the owner, whose spec asks for the step but
     * may be invalid. `gc` has no node. False if the caller must return. */
    bool (*find_orphans)(struct repair *gc, struct orphans *orphans);

    /* Optional. Adds whatever brings the node in line with the record `next`, whose text is NULL if
     * there is none. Called in every phase of every step: for the patch that moves the record, so
     * that both land together, and whenever the node has changed. Unless the repair is advancing,
     * its owner and claim are not to be read. */
    void (*patch_node)(const struct repair *repair, struct record next,
                       struct patch_builder *builder);
};

/* `types` is the table: in the order in which steps are taken, and ended by NULL. */

/* Whether the ladder takes the step for this spec. */
bool step_is_taken(const struct step_type *const *types, const struct repair_steps *steps,
                   const struct step_type *step);

/* How long after the taint a step that is taken is due. */
int64_t step_after_ms(const struct step_type *const *types, const struct repair_steps *steps,
                      const struct step_type *step);

/* NULL if there is none of that name. */
const struct step_type *step_find(const struct step_type *const *types, const char *name);

/* The step that is taken after `previous`, or first if that is NULL. NULL if there is none. */
const struct step_type *step_next(const struct step_type *const *types,
                                  const struct repair_steps *steps,
                                  const struct step_type *previous);

/* The same as step_next(), of those that change the machine. */
const struct step_type *step_next_on_machine(const struct step_type *const *types,
                                             const struct repair_steps *steps,
                                             const struct step_type *previous);
