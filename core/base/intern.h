/* One shared copy of each string. Copies are counted, because host names churn. */
#pragma once

#include "core/base/map.h"

struct intern_pool {
    struct map entries;
};

/* Every string must have been released. */
void intern_pool_fini(struct intern_pool *pool);

const char *intern_acquire(struct intern_pool *pool, const char *text);
void intern_release(struct intern_pool *pool, const char *interned);
