/* Checks and matches one NodeConfig's spec, apart from any other object. */
#pragma once

#include "core/model/object.h"

enum {
    CONFIG_KEYS_MAX = 256, /* Of labels, of annotations and of taints. */
};

/* Checks the spec and fills in what follows from it. A `problem` that is set already stands. */
void config_prepare(struct arena *arena, struct node_config *config);

/* The half of `match` that is not the selector. The config must have no problem. */
enum name_match config_fits_name(const struct node_config *config, const char *name);

/* Who wins a key: the higher priority, then the older config, then the smaller name. */
bool config_outranks(const struct object *config, const struct object *other);

/* Fails if the config sets a taint with one of these keys. Their values name the policies. */
MUST_USE bool config_check_policy_keys(const struct node_config *config,
                                       struct string_map policy_keys, struct error *error);
