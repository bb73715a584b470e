/* Which kernel lines mean a fault: the built-in rules, joined with the user's. */
#pragma once

#include "core/agent/conditions.h"
#include "core/model/name_pattern.h"

enum {
    USER_RULES_MAX = 40,
    RULE_COUNT_MAX = 1000,
    DISKS_MAX = 32,
};

struct kernel_rule {
    enum fault_type type;
    const char *reason;
    const char *pattern; /* Matches from a line's start. "{disk}" is any of the node's own disks. */
    int64_t count;       /* So many lines make the fault. */
    int64_t window_ms;   /* They must fall within it, and the fault passes after it. 0: it lasts. */
};

struct kernel_rule_list {
    struct kernel_rule *items;
    size_t count;
};

/* The rules of the user's file. A rule replaces the built-in one of its reason. */
struct user_rules {
    struct kernel_rule_list rules;
    struct string_list ignore; /* Patterns of lines that count for no rule. */
};

struct rule_set {
    struct kernel_rule_list rules;
    struct name_patterns *patterns; /* Each rule's own. */
    struct name_patterns any;       /* All of them, so that an ordinary line costs one call. */
    struct name_patterns ignored;
};

MUST_USE bool rule_check_reason(const char *reason, struct error *error);
MUST_USE bool rule_check_pattern(const char *pattern, struct error *error);

/* `disks` are the kernel's names, such as "sda1". The set is in the arena, and borrows `user`. */
MUST_USE bool rule_set_compile(struct arena *arena, const struct user_rules *user,
                               struct string_list disks, struct rule_set *set, struct error *error);

/* Bit N is set if the line counts for rule N. */
uint64_t rule_set_match(const struct rule_set *set, const char *text);
