/* Validates one policy, apart from any other. */
#pragma once

#include "core/model/object.h"

/* The error names the field. */
MUST_USE bool policy_check(const struct policy *policy, struct error *error);

/* Whether the taint's key is one that a policy may own at all. */
bool policy_key_is_usable(const struct policy *policy);

/* Maps the policy's key, if it is usable, to its name. NodeConfigs may not set these keys. */
void policy_keys_add(struct arena *arena, struct string_map *keys, const struct object *policy);
