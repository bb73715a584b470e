/* One cached object, and the writes to it: its finalizers and its status. */
#pragma once

#include "core/io/pending_write.h"
#include "core/model/object.h"

/* Lives for as long as the object keeps its uid. */
struct cached_object {
    struct object *object;
    void *state;       /* Belongs to the kind's controller. */
    bool status_stale; /* Set by the controller when the status might have changed. */
    int64_t status_after_ms;
    struct pending_write pending;
    uint32_t epoch; /* The last sync that showed it. */
};

/* Why an object is not ready, if that is worth an Event. The message is NULL if there is none. */
struct problem {
    enum reason reason;
    const char *message;
};

struct reference cached_object_reference(const struct cached_object *cached);
bool cached_object_has_finalizer(const struct cached_object *cached, const char *finalizer);

/* Takes a reference to a newer version of the object. */
void cached_object_update(struct cached_object *cached, struct object *object);

/* Does nothing if there is no change, or while another write is pending, so call it every tick. */
void cached_object_set_finalizer(struct cached_object *cached, struct engine_context *ctx,
                                 const char *finalizer, bool present);

/* Whether to work out the status now, and pass it to cached_object_report(). */
bool cached_object_status_is_due(const struct cached_object *cached,
                                 const struct engine_context *ctx);

/* Writes the status if it differs from the stored one. `status` must outlast the step. */
void cached_object_report(struct cached_object *cached, struct engine_context *ctx,
                          const struct status *status);

void cached_object_on_reply(struct cached_object *cached, struct engine_context *ctx,
                            const struct reply *reply);

/* The monotonic time at which the object's next write may go, or TIME_NEVER if it needs none. */
int64_t cached_object_deadline_ms(const struct cached_object *cached);

/* Whether a bad condition deserves a warning: the stored status has another reason for it, and this
 * is not the retry of a failed write. */
bool cached_object_condition_is_news(const struct cached_object *cached,
                                     const struct status_condition *condition);
