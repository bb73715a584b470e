/* One process's list and watch of one kind. It lags and breaks, within the grammar of inputs. */
#pragma once

#include "test/sim/stream.h"
#include "test/sim/world.h"

struct watch {
    struct world *world;
    enum kind kind;
    struct input_sink watcher;
    struct stream stream;
    int64_t list_ms;    /* When the server answers the list that has begun; otherwise TIME_NEVER. */
    int64_t resumes_ms; /* When a broken watch will resume; otherwise TIME_NEVER. */
    bool started;
    bool following;
    bool from_cache; /* Its next list, of nodes, may be behind. */
    bool untried;    /* No change has come through it since its list. */
};

/* The watch must not move afterwards. */
void watch_init(struct watch *watch, struct world *world, enum kind kind);
void watch_fini(struct watch *watch);

/* Drops what is on its way and starts over, as the port's `sync` does. */
void watch_restart(struct watch *watch, bool from_cache);
/* Says that it is lost. After the outage it mostly resumes, and sometimes lists again. */
void watch_break(struct watch *watch, int64_t outage_ms);

int64_t watch_due_ms(const struct watch *watch);
/* Hands over the next input if it has arrived. False if none has. */
bool watch_deliver(struct watch *watch, struct input_sink sink);
