/* A server's connections. Each holds a thread, so when there are too many the one that has waited
 * longest for its client is shut out: clients that are slow or silent cannot starve the others. */
#pragma once

#include "adapters/system/monitor.h"
#include "core/base/vector.h"

struct visitor {
    int socket;
    bool at_work; /* Its request is whole, and is being answered. */
    bool served;  /* It has had an answer that was no refusal. */
};

struct crowd {
    struct monitor monitor;
    size_t limit;
    struct vector visitors; /* Those that have waited longest come first. */
    size_t at_work;
    size_t present; /* With those that are shut out and have not left yet. */
    size_t peak;    /* Of `present`, since the crowd last thinned. */
    bool closing;
};

void crowd_init(struct crowd *crowd, size_t limit);
void crowd_fini(struct crowd *crowd);

/* The visitor must stay where it is, and its socket open, until it has left. */
void crowd_admit(struct crowd *crowd, struct visitor *visitor, int socket);
void crowd_leave(struct crowd *crowd, struct visitor *visitor);

/* Whether several have left, and not been replaced, since this last said so. */
bool crowd_has_thinned(struct crowd *crowd);

/* In between, the visitor is not shut out. */
void crowd_begin_work(struct crowd *crowd, struct visitor *visitor);
void crowd_end_work(struct crowd *crowd, struct visitor *visitor, bool served);

/* Waits this long for the work in hand, and then shuts out everyone, now and to come. */
void crowd_disperse(struct crowd *crowd, int64_t patience_ms);
