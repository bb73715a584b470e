/* Trees that have to wait, kept as text. All but the last MiB go to a temporary file, so there may
 * be more of them than memory. A zeroed spool is empty. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "adapters/codec/bytes/span.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

struct spool {
    FILE *file; /* The older entries, or NULL. */
    struct buffer recent;
};

void spool_fini(struct spool *spool);

MUST_USE bool spool_add(struct spool *spool, const json_t *tree, size_t line, struct error *error);

struct spool_sink {
    void *context;
    bool (*accept)(void *context, struct span json, size_t line, struct error *error);
};

/* Hands over every entry, the oldest first, and leaves the spool empty. */
MUST_USE bool spool_drain(struct spool *spool, struct spool_sink sink, struct error *error);
