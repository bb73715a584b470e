#include "core/history/retention.h"

#include <string.h>

#include "core/base/memory.h"

enum {
    OLDEST_MAX = 256
};

struct ended {
    int64_t end_ms;
    char name[];
};

void retention_fini(struct retention *retention)
{
    vector_free_items(&retention->oldest);
    *retention = (struct retention){0};
}

void retention_on_listed(struct retention *retention, const struct node_repair *stored)
{
    retention->count++;
    if (!node_repair_has_ended(stored)) {
        return;
    }
    struct vector *oldest = &retention->oldest;
    size_t index = 0;
    while (index < oldest->count &&
           ((const struct ended *)oldest->items[index])->end_ms > stored->end_ms) {
        index++;
    }
    size_t name_bytes = strlen(stored->name) + 1;
    struct ended *ended = memory_new(sizeof *ended + name_bytes);
    ended->end_ms = stored->end_ms;
    memcpy(ended->name, stored->name, name_bytes);
    vector_insert(oldest, index, ended);
    if (oldest->count > OLDEST_MAX) {
        free(oldest->items[0]);
        vector_remove_at(oldest, 0);
        retention->is_partial = true;
    }
}

static struct ended *oldest_of(const struct retention *retention)
{
    const struct vector *oldest = &retention->oldest;
    return oldest->count > 0 ? oldest->items[oldest->count - 1] : NULL;
}

bool retention_is_full(const struct retention *retention, size_t adding)
{
    return retention->count + adding > NODE_REPAIRS_MAX;
}

int64_t retention_expiry_ms(const struct retention *retention)
{
    const struct ended *oldest = oldest_of(retention);
    return oldest != NULL ? oldest->end_ms + NODE_REPAIR_KEPT_MS : TIME_NEVER;
}

const char *retention_next(const struct retention *retention, size_t adding, int64_t now_ms)
{
    const struct ended *oldest = oldest_of(retention);
    bool is_due = retention_is_full(retention, adding) || now_ms >= retention_expiry_ms(retention);
    return oldest != NULL && is_due ? oldest->name : NULL;
}

void retention_on_deleted(struct retention *retention)
{
    free(oldest_of(retention));
    vector_remove_at(&retention->oldest, retention->oldest.count - 1);
    retention->count--;
}
