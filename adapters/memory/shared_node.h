/* One version of a node, counted so that the cluster and inputs on their way can share it. */
#pragma once

#include "core/model/node.h"

/* A deep copy, with one reference. */
struct node *shared_node_new(const struct node *node);
/* These take only what shared_node_new() returned. */
void shared_node_retain(const struct node *node);
void shared_node_release(const struct node *node);
