/* Lists one kind and then watches it, for ever, in the grammar of core/step/input.h. */
#pragma once

#include "adapters/kube/listing.h"

enum watcher_state {
    WATCHER_STOPPED,
    WATCHER_RESTING, /* Until `resume_ms`. */
    WATCHER_PROBING, /* Asking whether an absent kind has appeared. Nothing is delivered. */
    WATCHER_LISTING,
    WATCHER_OPENING,  /* The list is complete, and its first watch is not answered yet. */
    WATCHER_WATCHING, /* Also while a watch is being renewed. */
};

struct watcher {
    struct multiplexer *multiplexer;
    enum kind kind;
    enum watcher_state state;
    struct listing *listing; /* At most one of these two is open. */
    struct feed *feed;
    char *version; /* Where a watch resumes. */

    int64_t resume_ms;
    int64_t watch_began_ms;
    int64_t watch_ends_ms; /* When the server should have ended it. */
    int64_t synced_ms;     /* TIME_NEVER unless the state is WATCHER_WATCHING. */
    int64_t relist_ms;
    bool watch_was_silent;
    unsigned failures;
    bool absent;
    bool absence_logged;
};

void watcher_init(struct watcher *watcher, struct multiplexer *multiplexer, enum kind kind);

/* Ends its list or watch. It can be restarted. */
void watcher_fini(struct watcher *watcher);

/* Delivers nothing more of what it was doing, and lists afresh when it next advances. Unlike the
 * rest, this may be called while an input is being delivered. */
void watcher_restart(struct watcher *watcher);

/* Whether it is between the start of a list and the answer to its first watch. */
bool watcher_is_syncing(const struct watcher *watcher);

/* When it next needs to advance, besides after its transfers have moved. */
int64_t watcher_deadline_ms(const struct watcher *watcher);
void watcher_advance(struct watcher *watcher, int64_t now_ms);
