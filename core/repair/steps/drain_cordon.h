/* The cordon and the load-balancer label. The repair's record says whether they are wanted, and
 * ANNOTATION_CORDONED which of them we set, so they are undone even if the record is removed. */
#pragma once

#include "core/repair/repair.h"

/* Since when the record has wanted the cordon, or TIME_NEVER. */
int64_t cordon_since_ms(struct record record);

/* These return the repair's fields with that wish. An earlier wish for it keeps its time. */
struct record cordon_request(const struct repair *repair, struct record fields);
struct record cordon_release(const struct repair *repair, struct record fields);

/* Whether ANNOTATION_CORDONED says that a drain has cordoned the node. */
bool cordon_is_ours(const struct node *node);

/* Adds to the patch whatever brings the node in line with the record that it is going to have. */
void cordon_plan(const struct repair *repair, struct record next, struct patch_builder *builder);
