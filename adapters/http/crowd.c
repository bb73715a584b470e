#include "adapters/http/crowd.h"

#include <sys/socket.h>

enum {
    SEVERAL = 4
};

void crowd_init(struct crowd *crowd, size_t limit)
{
    *crowd = (struct crowd){.limit = limit};
    monitor_init(&crowd->monitor);
}

void crowd_fini(struct crowd *crowd)
{
    assert(crowd->visitors.count == 0);
    vector_fini(&crowd->visitors);
    monitor_fini(&crowd->monitor);
}

/* False if it has been shut out already. */
static bool strike_off(struct crowd *crowd, const struct visitor *visitor)
{
    for (size_t i = 0; i < crowd->visitors.count; i++) {
        if (crowd->visitors.items[i] == visitor) {
            vector_remove_at(&crowd->visitors, i);
            return true;
        }
    }
    return false;
}

/* Its own thread then sees the end of the stream, and closes the socket. */
static void shut_out(struct crowd *crowd, struct visitor *visitor)
{
    shutdown(visitor->socket, SHUT_RDWR);
    strike_off(crowd, visitor);
}

/* A connection that the API server keeps for reuse is spared, unless such connections are most
 * of the crowd: newcomers too need room, in which to finish their handshakes. */
static struct visitor *most_dispensable(const struct crowd *crowd)
{
    struct visitor *longest_waiting[2] = {NULL, NULL}; /* By `served`. */
    size_t served_count = 0;
    for (size_t i = 0; i < crowd->visitors.count; i++) {
        struct visitor *visitor = crowd->visitors.items[i];
        served_count += visitor->served;
        if (!visitor->at_work && longest_waiting[visitor->served] == NULL) {
            longest_waiting[visitor->served] = visitor;
        }
    }
    bool served_go_first = served_count > crowd->limit / 2;
    return longest_waiting[served_go_first] != NULL ? longest_waiting[served_go_first]
                                                    : longest_waiting[!served_go_first];
}

void crowd_admit(struct crowd *crowd, struct visitor *visitor, int socket)
{
    *visitor = (struct visitor){.socket = socket};
    monitor_enter(&crowd->monitor);
    for (struct visitor *other;
         crowd->visitors.count >= crowd->limit && (other = most_dispensable(crowd)) != NULL;) {
        shut_out(crowd, other);
    }
    vector_append(&crowd->visitors, visitor);
    crowd->present++;
    crowd->peak = crowd->present > crowd->peak ? crowd->present : crowd->peak;
    if (crowd->closing) {
        shut_out(crowd, visitor);
    }
    monitor_leave(&crowd->monitor);
}

void crowd_leave(struct crowd *crowd, struct visitor *visitor)
{
    monitor_enter(&crowd->monitor);
    strike_off(crowd, visitor);
    crowd->present--;
    monitor_leave(&crowd->monitor);
}

bool crowd_has_thinned(struct crowd *crowd)
{
    monitor_enter(&crowd->monitor);
    bool thinned = crowd->peak - crowd->present >= SEVERAL;
    crowd->peak = thinned ? crowd->present : crowd->peak;
    monitor_leave(&crowd->monitor);
    return thinned;
}

void crowd_begin_work(struct crowd *crowd, struct visitor *visitor)
{
    monitor_enter(&crowd->monitor);
    visitor->at_work = true;
    crowd->at_work++;
    monitor_leave(&crowd->monitor);
}

void crowd_end_work(struct crowd *crowd, struct visitor *visitor, bool served)
{
    monitor_enter(&crowd->monitor);
    visitor->at_work = false;
    visitor->served = served;
    crowd->at_work--;
    if (strike_off(crowd, visitor)) {
        vector_append(&crowd->visitors, visitor); /* Its wait begins anew. */
    }
    monitor_notify(&crowd->monitor);
    monitor_leave(&crowd->monitor);
}

void crowd_disperse(struct crowd *crowd, int64_t patience_ms)
{
    monitor_enter(&crowd->monitor);
    while (crowd->at_work > 0 && monitor_wait(&crowd->monitor, &patience_ms)) {
    }
    crowd->closing = true;
    while (crowd->visitors.count > 0) {
        shut_out(crowd, crowd->visitors.items[0]);
    }
    monitor_leave(&crowd->monitor);
}
