/* An input on its way from the in-memory cluster, with everything that it points to. */
#pragma once

#include "adapters/memory/cluster.h"
#include "core/base/vector.h"

struct parcel {
    struct input input;
    struct arena arena;
};

/* For any input but a reply. A node in it must come from the cluster's list or watch. */
struct parcel *parcel_new(const struct input *input);
/* Has the cluster carry the request out, and holds its reply. */
struct parcel *parcel_new_answer(struct memory_cluster *cluster, const struct request *request);
/* A reply that does not come from the cluster. The message is borrowed. */
struct parcel *parcel_new_failure(const struct request *request, enum outcome outcome,
                                  const char *message);
void parcel_free(struct parcel *parcel);

/* Empties a vector of parcels into the sink. What the sink adds to it stays for the next call. */
void parcels_deliver(struct vector *parcels, struct input_sink sink);
void parcels_fini(struct vector *parcels);
