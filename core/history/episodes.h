/* Follows each episode: the time for which one policy disrupts one node. The engine's effects give
 * its steps. Whether it goes on is read off the nodes, so a restart loses none. */
#pragma once

#include "core/base/heap.h"
#include "core/base/map.h"
#include "core/view_disruptions.h"

struct episode {
    char *key; /* The uids of the node and the owner. */
    /* The part of the NodeRepair that is yet to be stored. The name is "" until the first write,
     * and the outcome is the way in which the episode ended, whatever the steps say. */
    struct node_repair news;
    struct arena arena;
    uint64_t revision;
    struct heap_entry due;

    int64_t latest_ms;   /* The time of its last step, stored or not. */
    bool start_is_known; /* We saw it begin, or the node says when it did. */
    bool is_dated;       /* A scan has looked for its start and its cause. */
    bool lacks_taint_step;
    bool is_untainted;
    bool is_listed; /* Within a scan. */
    bool is_stored;
};

/* Zeroed, it is ready. */
struct episodes {
    struct map open;     /* By key. */
    struct vector ended; /* Until they are written. */
    struct heap due;     /* Those with news, by the monotonic time at which to write them. */

    /* Every stored episode that is open has been adopted. Until then none is ended or written. */
    bool has_adopted;
    bool needs_scan;
    int64_t scan_after_ms;
};

/* Leaves `episodes` zeroed. */
void episodes_fini(struct episodes *episodes);

/* For each step of the engine. */
void episodes_observe(struct episodes *episodes, const struct engine *engine,
                      const struct input *input, struct instant now, struct effects effects);

/* The monotonic time from which a scan is due, or TIME_NEVER. */
int64_t episodes_scan_due_ms(const struct episodes *episodes);

/* Opens and ends episodes to match the engine's view, which must be current. */
void episodes_scan(struct episodes *episodes, const struct engine *engine, struct instant now);

/* Takes up a stored NodeRepair that has not ended. */
void episodes_adopt(struct episodes *episodes, const struct node_repair *stored,
                    struct instant now);

/* Takes the next episode with news off the queue, and gives it its name. NULL if none is due. */
struct episode *episodes_take_due(struct episodes *episodes, int64_t now_ms);

/* Puts it back, to be written no sooner than `due_ms`. */
void episodes_postpone(struct episodes *episodes, struct episode *episode, int64_t due_ms);

/* The episode's news as of `revision` is stored. An ended episode with no more news is freed. */
void episodes_on_written(struct episodes *episodes, struct episode *episode, uint64_t revision);
