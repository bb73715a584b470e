/* The settings of the steps that follow a policy's taint. */
#pragma once

#include "core/base/compiler.h"
#include "core/base/instant.h"

#define POLICY_DEFAULT_DRAIN_TIMEOUT_MS (10 * MINUTE_MS)
#define POLICY_DEFAULT_REPLACE_TIMEOUT_MS (15 * MINUTE_MS)
#define POLICY_DEFAULT_REBOOT_TIMEOUT_MS (20 * MINUTE_MS)
#define POLICY_DEFAULT_EXTERNAL_TIMEOUT_MS (30 * MINUTE_MS)
#define POLICY_DEFAULT_VERIFY_MS (5 * MINUTE_MS)
#define POLICY_TEMPLATE_SUFFIX "Template"

enum {
    POLICY_DEFAULT_ATTEMPTS = 2,
    POLICY_ATTEMPTS_MAX = 100,
};

enum on_timeout {
    ON_TIMEOUT_HOLD,
    ON_TIMEOUT_DELETE,
    ON_TIMEOUT_ABORT,
};

enum replace_strategy {
    REPLACE_SURGE_FIRST,
    REPLACE_DELETE_FIRST,
};

/* Of a step that repairs the node without replacing it. */
struct step_limits {
    int64_t attempts;   /* For one node in 24 hours. */
    int64_t timeout_ms; /* For the node to be healthy again. */
};

/* A step that is not present still holds its defaults. */
struct repair_steps {
    struct {
        bool present;
        int64_t after_ms;
        int64_t timeout_ms;
        enum on_timeout on_timeout;
        bool force;
        bool delete_empty_dir_data;
    } drain;
    struct {
        bool present;
        int64_t after_ms;
        struct step_limits limits;
    } reboot;
    struct {
        bool present;
        int64_t after_ms;
        struct step_limits limits;
        const char *api_version; /* Of the template. */
        const char *kind;
        const char *namespace;
        const char *name;
    } external;
    struct {
        bool present;
        int64_t after_ms;
        int64_t timeout_ms;
        enum replace_strategy strategy;
    } replace;
    int64_t verify_ms;
};

/* Whether it has any step past the taint. */
static inline bool repair_steps_any(const struct repair_steps *steps)
{
    return steps->drain.present || steps->reboot.present || steps->external.present ||
           steps->replace.present;
}
