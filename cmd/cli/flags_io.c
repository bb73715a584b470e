#include "cmd/cli/flags_io.h"

#include "core/model/duration.h"
#include "core/model/timestamp.h"

const struct flag OUTPUT_FLAGS[] = {
    {"output", "o", FLAG_CHOICE, .placeholder = "text|json", .fallback = "text",
     .help = "The form of the output."},
    {0},
};

const struct flag RECURSIVE_FLAGS[] = {
    {"recursive", "R", FLAG_RECURSIVE, .help = "Read the folders of -f at any depth."},
    {0},
};

bool since_parse(const char *text, int64_t *time_ms, int64_t *ago_ms, struct error *error)
{
    if (timestamp_parse(text, time_ms, error)) {
        return true;
    }
    int64_t days = 0; /* Go's durations have none. */
    size_t digits = string_read_number(text, &days);
    bool has_days = digits > 0 && text[digits] == 'd' && days <= TIMESTAMP_MAX_MS / DAY_MS;
    const char *rest = has_days ? text + digits + 1 : text;
    int64_t rest_ms = 0;
    if ((!has_days || rest[0] != '\0') && !duration_parse(rest, &rest_ms, error)) {
        return error_set(error,
                         "--since: \"%.64s\" is neither a duration, such as 7d or 12h, nor a time, "
                         "such as 2026-03-14T02:00:00Z",
                         text);
    }
    *ago_ms = (has_days ? days * DAY_MS : 0) + rest_ms;
    return true;
}
