/* Objects from files that take the place of recorded ones. Each is there from the start, and is
 * deleted and made again when the recorded object of its name is. */
#pragma once

#include "core/base/vector.h"
#include "ports/cluster.h"

/* Zeroed, it is empty and ready. */
struct stand_ins {
    struct vector all;
    uint64_t last_uid;
};

void stand_ins_fini(struct stand_ins *stand_ins);

/* Takes its own reference. Of two with one kind and name, the later wins. */
void stand_ins_add(struct stand_ins *stand_ins, struct object *object);

/* The one that displaces this recorded object, or NULL. It has the same name or, since two policies
 * cannot share one, the same taint key. */
const struct object *stand_ins_displacing(const struct stand_ins *stand_ins,
                                          const struct object *recorded);

/* Upserts each of this kind that exists at present. */
void stand_ins_list(const struct stand_ins *stand_ins, enum kind kind, struct input_sink sink);

/* The recorded object of this name exists, or has been deleted. False if none stands in for it. */
bool stand_ins_follow(struct stand_ins *stand_ins, enum kind kind, const char *name, bool exists,
                      struct input_sink sink);
