/* The flags of `run` for probes, metrics and the webhook, and their checks. */
#pragma once

#include "adapters/tls/certificate_files.h"
#include "cmd/cli/flags.h"
#include "core/admission/rotation.h"

struct serve_flags {
    const char *health_address;
    int64_t stall_ms;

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
    struct rotation_lifetimes lifetimes;
};

/* Fills a struct serve_flags. */
extern const struct flag SERVE_FLAGS[];

/* Settles the webhook's address, and takes "" for unset. Refuses bad values, and flags that
 * contradict each other. */
MUST_USE bool serve_flags_settle(struct serve_flags *flags, bool dry_run, struct log_port log,
                                 struct error *error);
