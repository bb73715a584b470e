/* Decides which NodeRepairs go: those that ended over 30 days ago, and the oldest when there are
 * too many. It remembers only their number and the oldest few, so its size is bounded. */
#pragma once

#include "core/base/vector.h"
#include "core/model/node_repair.h"

/* Zeroed, it knows of none. */
struct retention {
    size_t count;
    struct vector oldest; /* Of those that have ended, newest first. */
    bool is_partial;      /* More have ended than `oldest` holds. */
};

/* Leaves `retention` zeroed, as it must be when a list begins. */
void retention_fini(struct retention *retention);

void retention_on_listed(struct retention *retention, const struct node_repair *stored);

/* Whether `adding` more would be too many. */
bool retention_is_full(const struct retention *retention, size_t adding);

/* The name of the one to delete now, or NULL. */
const char *retention_next(const struct retention *retention, size_t adding, int64_t now_ms);

/* The one that retention_next() named is gone. */
void retention_on_deleted(struct retention *retention);

/* The wall time at which the oldest expires, or TIME_NEVER. */
int64_t retention_expiry_ms(const struct retention *retention);
