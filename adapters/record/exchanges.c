#include "adapters/record/exchanges.h"

#include <string.h>

#include "core/base/memory.h"

/* Longer than any back-off, by which the same retry can differ between two releases. */
#define TWIN_PATIENCE_MS (30 * SECOND_MS)

void exchanges_fini(struct exchanges *exchanges)
{
    for (size_t i = 0; i < exchanges->open.count; i++) {
        free(exchanges->open.items[i]);
    }
    vector_fini(&exchanges->open);
}

void exchanges_add(struct exchanges *exchanges, enum side side, const struct request *request,
                   int64_t now_ms)
{
    const struct target *target = &request->target;
    for (size_t i = exchanges->open.count; i-- > 0;) {
        struct exchange *twin = exchanges->open.items[i];
        if (twin->ids[side] == 0 && twin->type == request->type && twin->kind == target->kind &&
            text_equal(twin->name, target->name)) {
            twin->ids[side] = request->id;
            return;
        }
    }
    size_t name_bytes = strlen(target->name) + 1;
    struct exchange *exchange = memory_new(sizeof *exchange + name_bytes);
    exchange->type = request->type;
    exchange->kind = target->kind;
    exchange->ids[side] = request->id;
    exchange->since_ms = now_ms;
    memcpy(exchange->name, target->name, name_bytes);
    vector_append(&exchanges->open, exchange);
}

static struct exchange *take(struct exchanges *exchanges, uint64_t recorded_id, int64_t before_ms)
{
    for (size_t i = 0; i < exchanges->open.count; i++) {
        struct exchange *exchange = exchanges->open.items[i];
        if (exchange->since_ms >= before_ms) {
            break;
        }
        if (exchange->ids[SIDE_RECORDED] == recorded_id) {
            vector_remove_at(&exchanges->open, i);
            return exchange;
        }
    }
    return NULL;
}

struct exchange *exchanges_take_answered(struct exchanges *exchanges, uint64_t recorded_id)
{
    assert(recorded_id != 0);
    return take(exchanges, recorded_id, TIME_NEVER);
}

struct exchange *exchanges_take_abandoned(struct exchanges *exchanges, int64_t now_ms)
{
    return take(exchanges, 0, now_ms - TWIN_PATIENCE_MS);
}
