/* Tells people of a change that the cluster has accepted: an effect, a log line and Events. */
#pragma once

#include "core/step/step.h"

void announce_change(struct step *step, const struct change *change);

/* For a write whose reply was lost: announces the change only if the node bears it out. */
void announce_change_if_visible(struct step *step, const struct change *change,
                                const struct node *node);
