/* Runs a recording through an engine of this release, and finds the first difference. */
#pragma once

#include "adapters/record/action_diff.h"
#include "adapters/record/reader.h"
#include "core/engine.h"

/* Sees each step of the replayed engine. */
struct verifier_observer {
    void *context;
    void (*stepped)(void *context, const struct input *input, struct instant now,
                    struct effects effects);
};

struct verifier;

struct verifier *verifier_new(const struct engine_options *options,
                              struct verifier_observer observer);
void verifier_free(struct verifier *verifier);

const struct engine *verifier_engine(const struct verifier *verifier);

/* Takes the steps before this line that this release wants and the recording lacks. */
void verifier_approach(struct verifier *verifier, const struct recorded *recorded);

/* Takes each line in turn, after approaching it, up to the end or the first difference. */
void verifier_play(struct verifier *verifier, const struct recorded *recorded);

/* NULL while there is none. */
const struct difference *verifier_difference(const struct verifier *verifier);
