/* Which nodes need a NodeMaintenance, as pure functions of the object and the node. */
#pragma once

#include "core/model/node.h"
#include "core/model/object.h"
#include "core/trigger/trigger.h"

/* The error names the field. */
MUST_USE bool maintenance_check(const struct object *object, struct error *error);

/* The name of the maintenance whose taint is on the node, or NULL. */
const char *node_maintenance(const struct node *node);

/* Whether the node joined after the maintenance was created, as a replacement does. */
bool maintenance_predates(const struct object *object, const struct node *node);

/* Whether its stored status says that the node of this name has been rebooted or replaced. */
bool maintenance_is_done_with(const struct object *object, const char *node_name);

/* Matched while the node needs the maintenance, and cleared once it does not any more. */
enum signal maintenance_signal(const struct object *object, const struct node *node);

/* Whether the node needs it, and no one has released the node from it. */
bool maintenance_wants(const struct object *object, const struct node *node);

/* Why a maintenance is refused, in the words that admission and its status share. */
#define MAINTENANCE_SELECTS_NOTHING "spec.nodeSelector: selects no node"
const char *maintenance_describe_unknown(struct string_list names, struct arena *arena);
const char *maintenance_describe_overlap(const char *node_name, const struct object *other,
                                         struct arena *arena);

/* Such as "a, b, c and 4 more". */
const char *node_names_describe(struct string_list names, struct arena *arena);
