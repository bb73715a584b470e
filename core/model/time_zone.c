#include "core/model/time_zone.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/model/timestamp.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
    OFFSET_HOURS_MAX = 24,
    CHANGE_HOURS_MAX = 167,
    LAST_YEAR = 9999
};

static bool read_bounded(const char **rest, int64_t min, int64_t max, int64_t *number)
{
    bool negative = min < 0 && string_skip(rest, '-');
    size_t digits = string_read_number(*rest, number);
    *rest += digits;
    *number = negative ? -*number : *number;
    return digits > 0 && *number >= min && *number <= max;
}

/* Such as CET or <+0330>. */
static bool skip_abbreviation(const char **rest)
{
    bool quoted = string_skip(rest, '<');
    size_t length = strspn(*rest, quoted ? LETTERS "0123456789+-" : LETTERS);
    *rest += length;
    return length > 0 && (!quoted || string_skip(rest, '>'));
}

/* [-]hours[:minutes] */
static bool read_time(const char **rest, int64_t hours_max, int64_t *time_ms)
{
    int64_t sign = string_skip(rest, '-') ? -1 : 1;
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!read_bounded(rest, 0, hours_max, &hours) ||
        (string_skip(rest, ':') && !read_bounded(rest, 0, 59, &minutes))) {
        return false;
    }
    *time_ms = sign * (hours * HOUR_MS + minutes * MINUTE_MS);
    return true;
}

/* POSIX counts hours behind UTC. */
static bool read_offset(const char **rest, int64_t *offset_ms)
{
    int64_t behind_ms = 0;
    bool valid = read_time(rest, OFFSET_HOURS_MAX, &behind_ms);
    *offset_ms = -behind_ms;
    return valid;
}

/* ,Mmonth.week.weekday[/time] */
static bool read_change(const char **rest, struct clock_change *change)
{
    int64_t month = 0;
    int64_t week = 0;
    int64_t weekday = 0;
    if (!string_skip(rest, ',') || !string_skip(rest, 'M') || !read_bounded(rest, 1, 12, &month) ||
        !string_skip(rest, '.') || !read_bounded(rest, 1, 5, &week) || !string_skip(rest, '.') ||
        !read_bounded(rest, 0, 6, &weekday)) {
        return false;
    }
    *change = (struct clock_change){(int)month, (int)week, (int)weekday, 2 * HOUR_MS};
    return !string_skip(rest, '/') || read_time(rest, CHANGE_HOURS_MAX, &change->at_ms);
}

static bool read_posix(const char **rest, struct time_zone *zone)
{
    if (!skip_abbreviation(rest) || !read_offset(rest, &zone->standard_ms)) {
        return false;
    }
    bool changes = **rest != '\0' && **rest != ' ';
    zone->daylight_ms = zone->standard_ms + (changes ? HOUR_MS : 0);
    return !changes ||
           (skip_abbreviation(rest) && (**rest == ',' || read_offset(rest, &zone->daylight_ms)) &&
            read_change(rest, &zone->daylight_starts) && read_change(rest, &zone->daylight_ends));
}

static bool read_listed(const char **rest, struct zone_offset *listed)
{
    const int64_t day_s = DAY_MS / SECOND_MS;
    int64_t until_s = 0;
    int64_t offset_s = 0;
    if (!string_skip(rest, ' ') || !read_bounded(rest, 0, TIMESTAMP_MAX_MS / SECOND_MS, &until_s) ||
        !string_skip(rest, '=') || !read_bounded(rest, -day_s, day_s, &offset_s)) {
        return false;
    }
    *listed = (struct zone_offset){offset_s * SECOND_MS, until_s * SECOND_MS};
    return true;
}

bool time_zone_parse(const char *rules, struct time_zone *zone, struct error *error)
{
    *zone = (struct time_zone){0};
    const char *rest = rules;
    bool valid = read_posix(&rest, zone);
    zone->listed = rest;
    for (struct zone_offset listed; valid && *rest != '\0';) {
        valid = read_listed(&rest, &listed);
    }
    return valid || error_set(error, "\"%.80s\" are not the rules of a time zone", rules);
}

static int64_t change_ms(struct clock_change change, int year, int64_t offset_before_ms)
{
    int64_t first_ms = timestamp_month_ms(year, change.month);
    int days = (change.weekday - timestamp_calendar(first_ms).weekday + 7) % 7;
    int64_t day_ms = first_ms + (days + (change.week - 1) * 7) * DAY_MS;
    if (timestamp_calendar(day_ms).month != change.month) {
        day_ms -= 7 * DAY_MS;
    }
    return day_ms + change.at_ms - offset_before_ms;
}

/* The offset in force is the one that the next change ends. */
static struct zone_offset yearly_offset(const struct time_zone *zone, int64_t time_ms)
{
    struct zone_offset found = {zone->standard_ms, TIME_NEVER};
    int this_year = timestamp_calendar(time_ms).year;
    for (int year = this_year; year <= this_year + 1 && year <= LAST_YEAR; year++) {
        const struct zone_offset changes[] = {
            {zone->standard_ms, change_ms(zone->daylight_starts, year, zone->standard_ms)},
            {zone->daylight_ms, change_ms(zone->daylight_ends, year, zone->daylight_ms)},
        };
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            if (changes[i].until_ms > time_ms && changes[i].until_ms < found.until_ms) {
                found = changes[i];
            }
        }
    }
    return found;
}

struct zone_offset time_zone_offset(const struct time_zone *zone, int64_t time_ms)
{
    const char *rest = string_or_empty(zone->listed);
    for (struct zone_offset listed; read_listed(&rest, &listed);) {
        if (time_ms < listed.until_ms) {
            return listed;
        }
    }
    return zone->daylight_ms != zone->standard_ms
               ? yearly_offset(zone, time_ms)
               : (struct zone_offset){zone->standard_ms, TIME_NEVER};
}
