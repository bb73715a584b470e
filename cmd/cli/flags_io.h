/* kubectl's -o, -R and --since. */
#pragma once

#include "cmd/cli/flags.h"

/* Fills a const char *. */
extern const struct flag OUTPUT_FLAGS[];

/* The group's offset is that of the list which -f fills. */
extern const struct flag RECURSIVE_FLAGS[];

/* Sets `*time_ms` for an RFC 3339 time, or else `*ago_ms` for a duration, which may have days. */
MUST_USE bool since_parse(const char *text, int64_t *time_ms, int64_t *ago_ms, struct error *error);
