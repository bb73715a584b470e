/* The cache of one kind of object. Only the watch updates it. A zeroed set is empty and ready. */
#pragma once

#include "core/base/vector.h"
#include "core/resource/resource.h"

struct resource_set {
    struct vector resources; /* In order of name. */
};

void resource_set_fini(struct resource_set *set);

static inline struct resource *resource_set_at(const struct resource_set *set, size_t index)
{
    return set->resources.items[index];
}

/* NULL if absent. */
struct resource *resource_set_find(const struct resource_set *set, const char *name);

struct resource *resource_set_add(struct resource_set *set, struct object *object);
void resource_set_remove(struct resource_set *set, struct resource *resource);

void resource_set_on_reply(struct resource_set *set, struct step *step, const struct reply *reply);

/* Opens the gates whose wait is over. */
void resource_set_wake(struct resource_set *set, struct step *step);

int64_t resource_set_deadline_ms(const struct resource_set *set);

/* Whether some write might be missing from the cache, or might yet land. */
bool resource_set_is_in_doubt(const struct resource_set *set);
