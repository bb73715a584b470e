/* Joins each kind to its controller. */
#pragma once

#include "core/admission/review.h"
#include "core/engine_state.h"

/* Any of them may be left out. Kinds take their turns in the order of `enum kind`. */
struct controller_ops {
    size_t state_bytes; /* Of `engine->states[kind]`, which is zeroed before `init`. */
    void (*init)(struct engine *engine);
    void (*fini)(struct engine *engine); /* Every object and node has been forgotten by then. */

    /* `before` is the previous version of the object, or NULL if it is new. */
    void (*on_object)(struct engine *engine, struct cached_object *cached,
                      const struct object *before);
    void (*forget)(struct engine *engine, struct cached_object *cached);
    /* Brings decisions up to date before nodes are written to. A standby does so too.
     * Returns whether it has left work for another tick, which is then due at once. */
    bool (*tick)(struct engine *engine);
    /* Writes the finalizers and statuses that are due. */
    void (*report)(struct engine *engine);
    void (*status)(const struct engine *engine, struct status_draft *draft);
    reviewer *review; /* A kind that has one gets a validating webhook. */
};

const struct controller_ops *controller_of(enum kind kind);

/* Whether the cache shows every object of an optional kind. A missing CRD may be an accident, so
 * only a cleanup takes it to mean that there are none. */
bool controllers_see_all(const struct engine *engine, enum kind kind);

/* Both call the operation of that name for every kind. */
void controllers_init(struct engine *engine);
void controllers_fini(struct engine *engine);

/* For the controllers that read nodes. `before` is NULL for a new node, and the cached node itself
 * if only its pending write moved. A heartbeat calls nothing. */
void controllers_on_node(struct engine *engine, struct cached_node *cached,
                         const struct node *before, bool after_gap);
void controllers_forget_node(struct engine *engine, struct cached_node *cached);
