/* A policy's `triggers`, or its short form `condition`, apart from any node. */
#pragma once

#include "core/model/policy.h"

size_t trigger_count(const struct policy *policy);

/* With `enter_ms` filled in. The result borrows from the policy. */
struct trigger_entry trigger_entry_at(const struct policy *policy, size_t index);

/* Where a rule stands in the spec, such as "spec.triggers[1].conditions[0]". */
const char *trigger_rule_path(const struct policy *policy, size_t entry, size_t rule,
                              struct arena *arena);

/* Compiles the patterns into the arena, for a policy that is being built. Here and below, the error
 * names the field. */
MUST_USE bool trigger_prepare(struct arena *arena, struct policy *policy, struct error *error);

MUST_USE bool trigger_check(const struct policy *policy, struct error *error);

/* Whether it is one condition that is judged by its status alone. */
bool trigger_is_plain(const struct policy *policy);

/* Changes when what is remembered of nodes no longer fits the triggers. Nodes store it. */
int64_t trigger_hash(const struct policy *policy);

/* The types of the conditions, such as "Ready" or "A or B". */
const char *trigger_name(const struct policy *policy, struct arena *arena);

/* Such as "False or Unknown". */
const char *trigger_rule_statuses(const struct condition_rule *rule, struct arena *arena);

/* Such as "Ready is False or Unknown, and the label pool=gpu". */
const char *trigger_entry_describe(const struct trigger_entry *entry, struct arena *arena);
