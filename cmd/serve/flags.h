/* The flags of `run` for probes, metrics and the webhook, and what they come to. */
#pragma once

#include "adapters/tls/certificate_files.h"
#include "cmd/cli/flags.h"
#include "core/admission/rotation.h"

struct serve_flags {
    const char *health_address;
    const char *stall_timeout;

    const char *metrics_address;
    bool metrics_secure;
    struct certificate_paths
        metrics_files; /* In both, the folder is NULL if it is not from files. */

    const char *webhook_address;
    struct certificate_paths webhook_files;
    const char *secret;
    const char *namespace;
    const char *service;
    const char *configuration;
    const char *leaf_lifetime;
    const char *authority_lifetime;
};

/* Fills a struct serve_flags. */
extern const struct flag SERVE_FLAGS[];

struct serve_settings {
    struct serve_flags flags; /* With the webhook's address settled, and "" taken for unset. */
    int64_t stall_ms;
    struct rotation_lifetimes lifetimes;
};

/* Refuses bad values and flags that contradict each other. The settings borrow the flags' text. */
MUST_USE bool serve_flags_settle(const struct serve_flags *flags, bool dry_run, struct log_port log,
                                 struct serve_settings *settings, struct error *error);
