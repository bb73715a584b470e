/* Takes what the recorded operator wrote out of the recorded nodes, and leaves all that others did,
 * even to the same keys. */
#pragma once

#include "adapters/memory/cluster.h"

/* Both hold only nodes that bear, or are about to bear, a write of the operator. */
struct eraser {
    struct memory_cluster *expected;  /* The last version, with the patches sent against it. */
    struct memory_cluster *untouched; /* The last version, had nothing ever been written. */
    struct arena arena;
};

void eraser_init(struct eraser *eraser);
void eraser_fini(struct eraser *eraser);

/* `node` is the recorded version that the patch was planned from. */
void eraser_note_patch(struct eraser *eraser, const struct node *node,
                       const struct request *request);

/* The version has moved, so no earlier patch can land any more. */
void eraser_note_heartbeat(struct eraser *eraser, const char *name);

/* The next recorded version, less the operator's writes. `before` is NULL for a new node. The
 * result is borrowed until the next call. */
const struct node *eraser_apply(struct eraser *eraser, const struct node *before,
                                const struct node *node);

void eraser_forget(struct eraser *eraser, const char *name);
