#pragma once

#include "core/base/instant.h"
#include "core/model/kind.h"

struct engine_options {
    uint64_t seed; /* For jitter. */
    size_t status_list_limit;
    size_t node_writes_max; /* In flight at once. */
    /* After taking the lead, how long a write of the previous process might still land. Until
     * then, and until the nodes have been listed again, no finalizer is dropped and no budget is
     * spent. An election has waited that out. */
    int64_t handover_ms;
    /* Treats every object as deleted: undoes what each did and removes its finalizer. */
    bool undo_all;
    /* Gives up on undoing a repair as soon as that is blocked, and says what is left. */
    bool abandon;
    /* There may be objects of the kind that it is not shown, so what an unknown one has set stays.
     */
    bool incomplete[KIND_COUNT];
};
