/* Lists one kind and then watches it, for ever, in the grammar of core/io/input.h.
 *
 * A broken watch is resumed from its last version, and the server replays what was missed. It never
 * says when that is done, and a guard must not judge half of it. After a short break the replay is
 * over once it pauses. After a long one, the server is asked for its current version, and the
 * replay is over when it reaches that, or when a whole one-second watch brings nothing. */
#pragma once

#include "adapters/kube/pager.h"

enum reflector_state {
    REFLECTOR_STOPPED,
    REFLECTOR_WAITING, /* Until `wait_until_ms`. */
    REFLECTOR_PROBING, /* Asking whether an absent kind has appeared. Nothing is delivered. */
    REFLECTOR_LISTING,
    REFLECTOR_OPENING,  /* The list is complete, and its first watch is not answered yet. */
    REFLECTOR_WATCHING, /* Also while a watch is being renewed. */
    REFLECTOR_CHECKING, /* Asking for the server's current version. Nothing is delivered. */
    REFLECTOR_CATCHING_UP,
};

struct reflector {
    struct multi_handle *multi;
    enum kind kind;
    enum reflector_state state;
    struct pager *pager; /* At most one of these two is open. */
    struct response_stream *response;
    char *resource_version; /* Where a watch resumes. */

    struct {
        int64_t timeout_s;
        int64_t began_ms;
        int64_t answered_ms; /* TIME_NEVER until then. */
        bool was_silent;
    } watch;

    enum reflector_state after_wait; /* PROBING, LISTING, OPENING, CHECKING or CATCHING_UP. */
    int64_t wait_until_ms;
    int64_t lost_ms;
    uint64_t server_version; /* As checked after a long break; otherwise 0. */
    int64_t relist_ms;
    unsigned failures;
    unsigned opening_refusals;
    bool from_cache; /* For one try only, since such a list has no pages to resume from. */
    bool absence_logged;
};

void reflector_init(struct reflector *reflector, struct multi_handle *multi, enum kind kind);

/* Ends its list or watch. It can be restarted. */
void reflector_fini(struct reflector *reflector);

/* Delivers nothing more of what it was doing, and lists afresh when it next advances. Unlike the
 * rest, this may be called while an input is being delivered. */
void reflector_restart(struct reflector *reflector, bool from_cache);

/* Whether it is between the start of a list and the answer to its first watch. */
bool reflector_is_syncing(const struct reflector *reflector);

/* When it next needs to advance, besides after its transfers have moved. */
int64_t reflector_deadline_ms(const struct reflector *reflector);
void reflector_advance(struct reflector *reflector, int64_t now_ms);
