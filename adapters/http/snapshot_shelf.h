/* The admission port. References in the core are not atomic, so the shelf counts a snapshot's
 * readers itself and leaves the freeing to the loop's thread. */
#pragma once

#include "ports/admission.h"

/* Half of a server's connections. Reviews that wait for the caches must leave room for the rest. */
enum {
    SHELF_WAITERS_MAX = 64
};

struct snapshot_shelf;

struct snapshot_shelf *snapshot_shelf_new(void);

/* On the loop's thread, after the last reader has stopped and before the engine is freed. */
void snapshot_shelf_free(struct snapshot_shelf *shelf);

struct admission_port snapshot_shelf_port(struct snapshot_shelf *shelf);
