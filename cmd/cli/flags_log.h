/* --log-level and --log-format, and the --zap-* flags of Go operators, for commands that log. */
#pragma once

#include "adapters/system/log.h"
#include "cmd/cli/flags.h"

struct log_flags {
    const char *level;
    const char *format;
    const char *zap_level;
    const char *zap_encoder;
    bool zap_devel;
    const char *unused;
};

/* Fills a struct log_flags. */
extern const struct flag LOG_FLAGS[];

/* Sets up a log on stderr. Our own flags win over their --zap-* counterparts. */
MUST_USE bool log_flags_apply(const struct log_flags *flags, struct system_log *log,
                              struct error *error);
