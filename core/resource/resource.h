/* One cached object, and the writes to it: its finalizers and its status. */
#pragma once

#include "core/model/object.h"
#include "core/step/write_gate.h"

/* Lives for as long as the object keeps its uid. */
struct resource {
    struct object *object;
    void *state;       /* Belongs to the kind's controller. */
    bool status_stale; /* Set by the controller when the status might have changed. */
    int64_t status_after_ms;
    struct write_gate gate;
    uint32_t epoch; /* The last sync that showed it. */
};

struct reference resource_reference(const struct resource *resource);
bool resource_has_finalizer(const struct resource *resource, const char *finalizer);

/* Takes a reference to a newer version of the object. */
void resource_update(struct resource *resource, struct object *object);

/* Does nothing if it is so already, or while another write is under way: ask at every tick. */
void resource_set_finalizer(struct resource *resource, struct step *step, const char *finalizer,
                            bool present);

/* Whether to work out the status now, and pass it to resource_report(). */
bool resource_status_is_due(const struct resource *resource, const struct step *step);

/* Writes the status if it differs from the stored one. It must last until the next step. */
void resource_report(struct resource *resource, struct step *step, const struct status *status);

void resource_on_reply(struct resource *resource, struct step *step, const struct reply *reply);

/* The monotonic time at which it can next be written to, if it needs to be; or TIME_NEVER. */
int64_t resource_deadline_ms(const struct resource *resource);

/* A Warning Event on the object, and a line in the log. */
void resource_warn(const struct resource *resource, struct step *step, const char *reason,
                   const char *message);

/* Whether a condition that is about to be reported deserves a warning, if it is bad news: the
 * stored status lacks it for this reason, and this is not the repetition of a write that failed. */
bool resource_condition_is_news(const struct resource *resource,
                                const struct status_condition *condition);
