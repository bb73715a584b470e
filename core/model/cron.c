#include "core/model/cron.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/model/timestamp.h"

#define BLANKS " \t"

enum {
    NAME_LENGTH = 3,
    LONGEST_GAP_DAYS = 8 * 366 /* From one 29 February to the next. */
};

struct field_rule {
    const char *title;
    int min;
    int max;
    const char *names; /* Three letters each, from `min` on. */
};

static const struct field_rule RULES[CRON_FIELD_COUNT] = {
    [CRON_MINUTE] = {"minute", 0, 59, ""},
    [CRON_HOUR] = {"hour", 0, 23, ""},
    [CRON_DAY] = {"day of month", 1, 31, ""},
    [CRON_MONTH] = {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    [CRON_WEEKDAY] = {"day of week", 0, 7, "sunmontuewedthufrisat"}, /* 7 is Sunday too. */
};

static const struct {
    const char *name;
    const char *fields;
} MACROS[] = {
    {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"}, {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"}, {"@daily", "0 0 * * *"},    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"},
};

static bool read_number(const char **rest, int *value)
{
    int64_t number = 0;
    size_t digits = string_read_number(*rest, &number);
    if (digits == 0 || digits > 2) {
        return false;
    }
    *value = (int)number;
    *rest += digits;
    return true;
}

static bool starts_with_name(const char *text, const char *name)
{
    for (size_t i = 0; i < NAME_LENGTH; i++) {
        if (text[i] != name[i] && text[i] != name[i] - 'a' + 'A') {
            return false;
        }
    }
    return true;
}

static bool read_value(const char **rest, const struct field_rule *rule, int *value)
{
    *value = rule->min;
    for (const char *name = rule->names; *name != '\0'; name += NAME_LENGTH, ++*value) {
        if (starts_with_name(*rest, name)) {
            *rest += NAME_LENGTH;
            return true;
        }
    }
    return read_number(rest, value) && *value >= rule->min && *value <= rule->max;
}

/* One item of a list: a star, a value or a range, and perhaps a step. */
static bool read_item(const char **rest, const struct field_rule *rule, uint64_t *allowed,
                      bool *unrestricted)
{
    int first = rule->min;
    int last = rule->max;
    int step = 1;
    bool star = string_skip(rest, '*') || string_skip(rest, '?');
    if (!star) {
        if (!read_value(rest, rule, &first)) {
            return false;
        }
        if (string_skip(rest, '-')) {
            if (!read_value(rest, rule, &last)) {
                return false;
            }
            if (rule == &RULES[CRON_WEEKDAY] && last == 0 && first > 0) {
                last = rule->max; /* As in "sat-sun". */
            }
        } else if (**rest != '/') {
            last = first;
        } else if (rule == &RULES[CRON_WEEKDAY] && first < rule->max) {
            last = rule->max - 1; /* As in a CronJob, "1/2" ends on Saturday. */
        }
    }
    if ((string_skip(rest, '/') && !read_number(rest, &step)) || step == 0 || first > last) {
        return false;
    }
    for (int value = first; value <= last; value += step) {
        *allowed |= UINT64_C(1) << value;
    }
    *unrestricted |= star && step == 1;
    return true;
}

static bool read_field(const char *text, size_t length, const struct field_rule *rule,
                       uint64_t *allowed, bool *unrestricted)
{
    const char *rest = text;
    do {
        if (!read_item(&rest, rule, allowed, unrestricted)) {
            return false;
        }
    } while (string_skip(&rest, ','));
    return rest == text + length;
}

static size_t count_fields(const char *text)
{
    size_t count = 0;
    for (text += strspn(text, BLANKS); *text != '\0'; text += strspn(text, BLANKS)) {
        text += strcspn(text, BLANKS);
        count++;
    }
    return count;
}

bool cron_parse(const char *text, struct cron *cron, struct error *error)
{
    const char *rest = text;
    for (size_t i = 0; i < COUNT_OF(MACROS); i++) {
        rest = string_equal(text, MACROS[i].name) ? MACROS[i].fields : rest;
    }
    if (count_fields(rest) != CRON_FIELD_COUNT) {
        return error_set(error,
                         "\"%.80s\" is neither five cron fields (minute, hour, day of month, "
                         "month, day of week; with no time zone) nor a macro such as @daily",
                         text);
    }
    *cron = (struct cron){0};
    bool unrestricted[CRON_FIELD_COUNT] = {false};
    for (size_t field = 0; field < CRON_FIELD_COUNT; field++) {
        const struct field_rule *rule = &RULES[field];
        rest += strspn(rest, BLANKS);
        size_t length = strcspn(rest, BLANKS);
        if (!read_field(rest, length, rule, &cron->allowed[field], &unrestricted[field])) {
            return error_set(error, "\"%.80s\" has a bad %s, \"%.*s\": it runs from %d to %d", text,
                             rule->title, length < 80 ? (int)length : 80, rest, rule->min,
                             rule->max);
        }
        rest += length;
    }
    cron->allowed[CRON_WEEKDAY] |= cron->allowed[CRON_WEEKDAY] >> 7U;
    cron->either_day = !unrestricted[CRON_DAY] && !unrestricted[CRON_WEEKDAY];
    return cron_next_ms(cron, 0) != TIME_NEVER ||
           error_set(error, "\"%.80s\" names a date that does not exist", text);
}

static bool allows(const struct cron *cron, enum cron_field field, int value)
{
    return (cron->allowed[field] >> value & 1U) != 0;
}

static bool allows_date(const struct cron *cron, struct calendar_time date)
{
    bool day = allows(cron, CRON_DAY, date.day);
    bool weekday = allows(cron, CRON_WEEKDAY, date.weekday);
    return allows(cron, CRON_MONTH, date.month) &&
           (cron->either_day ? day || weekday : day && weekday);
}

int64_t cron_next_ms(const struct cron *cron, int64_t after_ms)
{
    int64_t midnight_ms = after_ms - timestamp_calendar(after_ms).of_day_ms;
    for (int day = 0; day <= LONGEST_GAP_DAYS; day++, midnight_ms += DAY_MS) {
        if (!allows_date(cron, timestamp_calendar(midnight_ms))) {
            continue;
        }
        for (int minute = 0; minute < 24 * 60; minute++) {
            int64_t firing_ms = midnight_ms + minute * MINUTE_MS;
            if (firing_ms > after_ms && allows(cron, CRON_HOUR, minute / 60) &&
                allows(cron, CRON_MINUTE, minute % 60)) {
                return firing_ms;
            }
        }
    }
    return TIME_NEVER;
}

int64_t cron_next_in_zone_ms(const struct cron *cron, const struct time_zone *zone,
                             int64_t after_ms)
{
    bool every_hour = cron->allowed[CRON_HOUR] == (UINT64_C(1) << 24U) - 1;
    int64_t reached_ms = TIMESTAMP_MIN_MS; /* The local time at which the last offset ended. */
    /* The walk begins a day early, in case the clocks have just gone back. */
    for (int64_t from_ms = after_ms - DAY_MS;;) {
        struct zone_offset span = time_zone_offset(zone, from_ms);
        if (span.until_ms > after_ms) {
            int64_t floor_ms = max_i64(after_ms, from_ms - 1) + span.offset_ms;
            int64_t local_ms =
                cron_next_ms(cron, every_hour ? floor_ms : max_i64(floor_ms, reached_ms - 1));
            if (local_ms == TIME_NEVER) {
                return TIME_NEVER;
            }
            if (local_ms - span.offset_ms < span.until_ms) {
                return local_ms - span.offset_ms;
            }
            if (local_ms < span.until_ms + time_zone_offset(zone, span.until_ms).offset_ms) {
                return span.until_ms;
            }
        }
        reached_ms = span.until_ms + span.offset_ms;
        from_ms = span.until_ms;
    }
}
