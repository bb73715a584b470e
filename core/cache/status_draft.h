/* The next status of one object, while its controller works it out. */
#pragma once

#include "core/cache/cached_object.h"

struct status_draft {
    const struct cached_object *cached;
    size_t list_limit;
    int64_t now_ms; /* On the wall clock. */
    struct arena *arena;
    struct status status;
};

/* A condition, less its type, generation and time. */
struct verdict {
    enum condition_status status;
    const char *reason;
    const char *message;
    bool stalled; /* Of Ready: only a person can make it True. */
};

struct verdict verdict_true(const char *reason, const char *message);
struct verdict verdict_false(const char *reason, const char *message);
struct verdict verdict_stalled(enum reason reason, const char *message);

/* Lasts for this step. */
struct status_draft status_draft_of(const struct cached_object *cached, struct engine_context *ctx,
                                    size_t list_limit);

void status_draft_count(struct status_draft *draft, const char *field, size_t value);

/* Does nothing if the message is NULL. */
void status_draft_condition(struct status_draft *draft, const char *type, struct verdict verdict);

/* Adds what kstatus reads: observedGeneration, Ready and perhaps Stalled. */
void status_draft_ready(struct status_draft *draft, struct verdict verdict);

/* A Warning Event, if Ready has newly become False for one of the reasons in core/io/reason.h. */
void status_draft_warn(const struct status_draft *draft, struct engine_context *ctx);
