/* The controller for placement policies: which namespaces each one matches, for its status.
 * Admission does not wait for it, but works from a snapshot. */
#pragma once

#include "core/cache/object_cache.h"
#include "core/cache/status_draft.h"
#include "core/placement/gauges.h"

enum namespace_sight {
    NAMESPACES_AWAITED,
    NAMESPACES_REFUSED, /* Every attempt to list them has failed so far. */
    NAMESPACES_KNOWN,
};

/* Set the first three fields, and zero the rest. */
struct placement_controller {
    struct object_cache *policies;
    struct object_cache *namespaces;
    bool silent; /* Writes no status. */

    enum namespace_sight sight;
    bool winners_stale;
    bool busy; /* The counts are not whole yet, and the next tick is due at once. */
};

/* For a policy or a namespace. `before` is its previous version, or NULL if it is new. */
void placement_controller_on_object(struct placement_controller *placement,
                                    struct cached_object *cached, const struct object *before);
void placement_controller_forget(struct placement_controller *placement,
                                 struct cached_object *cached);

/* Brings the counts up to date, or as near as a bounded amount of work can. Returns `busy`. */
bool placement_controller_tick(struct placement_controller *placement, enum namespace_sight sight);

/* Writes the statuses that are due. */
void placement_controller_report(const struct placement_controller *placement,
                                 struct engine_context *ctx, size_t list_limit);

struct placement_gauges placement_controller_gauges(const struct cached_object *policy);
void placement_controller_status(const struct placement_controller *placement,
                                 struct status_draft *draft);
