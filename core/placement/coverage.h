/* The controller for placement policies: which namespaces each one matches, for its status.
 * Admission does not wait for it, but works from a snapshot. */
#pragma once

#include "core/placement/gauges.h"
#include "core/resource/resource_set.h"

enum namespace_sight {
    NAMESPACES_AWAITED,
    NAMESPACES_REFUSED, /* Every attempt to list them has failed so far. */
    NAMESPACES_KNOWN,
};

/* Zeroed but for the first three, it is ready. */
struct coverage {
    struct resource_set *policies;
    struct resource_set *namespaces;
    bool silent; /* Writes no status. */

    enum namespace_sight sight;
    bool winners_stale;
    bool busy; /* The counts are not whole yet, and the next tick is due at once. */
};

/* For a policy or a namespace. `before` is its previous version, or NULL if the resource is new. */
void coverage_on_object(struct coverage *coverage, struct resource *resource,
                        const struct object *before);
void coverage_forget(struct coverage *coverage, struct resource *resource);

/* Brings the counts up to date, or as near as a bounded amount of work can. */
void coverage_tick(struct coverage *coverage, enum namespace_sight sight);

/* Writes the statuses that are due. */
void coverage_report(const struct coverage *coverage, struct step *step, size_t list_limit);

struct placement_gauges coverage_gauges(const struct resource *policy);
struct status coverage_status(const struct coverage *coverage, const struct resource *policy,
                              size_t list_limit, int64_t now_ms, struct arena *arena);
