/* Runs a recording through an engine of this release, and finds the first difference. */
#pragma once

#include "adapters/record/deeds.h"
#include "adapters/record/reader.h"

/* Sees each step of the replayed engine. */
struct player_observer {
    void *context;
    void (*stepped)(void *context, const struct input *input, struct instant now,
                    struct effects effects);
};

struct player;

struct player *player_new(const struct engine_options *options, struct player_observer observer);
void player_free(struct player *player);

/* Does what this release would have done, and the recorded one did not, before this line. */
void player_approach(struct player *player, const struct recorded *recorded);

/* Takes each line in turn, after approaching it, up to the end or the first difference. */
void player_play(struct player *player, const struct recorded *recorded);

/* NULL while there is none. */
const struct difference *player_difference(const struct player *player);
