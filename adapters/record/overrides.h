/* Objects from files that take the place of recorded or live ones. Each is there from the start,
 * and is deleted and made again when the object of its name is. */
#pragma once

#include "core/base/error.h"
#include "core/base/vector.h"
#include "ports/cluster.h"

/* Zeroed, it is empty and ready. */
struct overrides {
    struct vector all;
    uint64_t last_uid;
    struct cluster_port live;
    struct input_sink sink; /* For the length of a wait. */
};

void overrides_fini(struct overrides *overrides);

/* Adds those in the files of `-f`. Of two with one kind and name, the later wins. */
MUST_USE bool overrides_load(struct overrides *overrides, struct string_list files,
                             struct error *error);

/* The one that displaces this recorded object, or NULL. One of the same name comes first. */
const struct object *overrides_displacing(const struct overrides *overrides,
                                          const struct object *recorded);

/* The live cluster as it would be with the overrides in place. The port has no `send`. */
struct cluster_port overrides_port(struct overrides *overrides, struct cluster_port live);
