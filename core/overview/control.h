/* The rules of `pause`, `resume` and `maintain`. */
#pragma once

#include "core/preview/plan.h"

bool control_is_paused(const struct object *object);

/* Whether failed repairs have stopped the object. `resume` forgets failures only then. */
bool control_is_stalled(const struct object *object);

/* A new reference to the object as `resume` would leave it. Its spec lives in the arena. */
struct object *control_resumed(struct object *object, struct arena *arena);

struct maintenance_progress {
    const char *reason; /* Both "" until an operator has judged its present spec. */
    const char *message;
    bool ready;
    bool stalled;
};

/* Borrows from the object. */
struct maintenance_progress control_progress_of(const struct object *maintenance);

struct references {
    struct reference *items;
    size_t count;
};

/* Drops the changes, waits, drains and statuses of all other objects. */
void control_narrow_plan(struct plan *plan, struct references objects);
