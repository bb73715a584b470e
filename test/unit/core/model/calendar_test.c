#include <criterion/criterion.h>
#include <string.h>
#include <time.h>

#include "core/base/random.h"
#include "core/model/cron.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

static int64_t at(const char *text)
{
    struct error error;
    int64_t time_ms = 0;
    cr_assert(timestamp_parse(text, &time_ms, &error), "%s", error.message);
    return time_ms;
}

Test(duration, reads_what_go_reads)
{
    const struct {
        const char *text;
        int64_t ms;
    } cases[] = {{"0", 0},           {"500ms", 500}, {".5s", 500},         {"1.s", 1000},
                 {"1h30m", 5400000}, {"1ns", 1},     {"1500\xC2\xB5s", 2}, {"0.001h", 3600}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        int64_t ms = -1;
        cr_assert(duration_parse(cases[i].text, &ms, &error), "%s", cases[i].text);
        cr_assert_eq(ms, cases[i].ms, "%s", cases[i].text);
    }
}

Test(duration, refuses_the_rest)
{
    const char *cases[] = {"",    "5",  "s",   ".s",       "-1s",
                           "+1s", "1d", "1s ", "1234567s", "999999h999999h999999h"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        int64_t ms = 0;
        cr_assert_not(duration_parse(cases[i], &ms, &error), "%s", cases[i]);
    }
}

Test(duration, formats_what_it_can_read_back)
{
    struct random random = {3};
    for (int i = 0; i < 2000; i++) {
        int64_t ms = (int64_t)random_below(&random, UINT64_C(1) << (i % 40));
        struct error error;
        int64_t read_ms = -1;
        cr_assert(duration_parse(duration_format(ms).text, &read_ms, &error));
        cr_assert_eq(read_ms, ms);
    }
}

Test(timestamp, agrees_with_the_c_library)
{
    struct random random = {4};
    for (int i = 0; i < 5000; i++) {
        time_t seconds = (time_t)random_below(&random, 250000000000) - 30000000000;
        struct tm broken_down;
        char expected[32];
        cr_assert(strftime(expected, sizeof expected, "%FT%TZ", gmtime_r(&seconds, &broken_down)));
        cr_assert_str_eq(timestamp_format(seconds * 1000, 0).text, expected);
        cr_assert_eq(at(expected), seconds * 1000);
        cr_assert_eq(timestamp_calendar(seconds * 1000).weekday, broken_down.tm_wday);
    }
}

Test(timestamp, takes_offsets_fractions_and_the_zero_time)
{
    cr_assert_str_eq(timestamp_format(at("2026-01-01T01:30:00.1239+01:30"), 6).text,
                     "2026-01-01T00:00:00.123000Z");
    cr_assert_eq(at("0001-01-01T00:00:00Z"), TIME_UNSET);
}

Test(timestamp, refuses_the_rest)
{
    const char *cases[] = {"",
                           "2026-01-01",
                           "2026-02-29T00:00:00Z",
                           "2026-01-01T24:00:00Z",
                           "2026-01-01T00:00:00",
                           "2026-01-01T00:00:00.Z",
                           "2026-01-01T00:00:00Zx"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        int64_t ms = 0;
        cr_assert_not(timestamp_parse(cases[i], &ms, &error), "%s", cases[i]);
    }
}

Test(cron, finds_the_next_firing)
{
    const char *cases[][3] = {
        {"0 9 * * mon-fri", "2026-01-02T09:00:00Z", "2026-01-05T09:00:00Z"},
        {"0 9 * * MON-FRI", "2026-01-02T08:59:59Z", "2026-01-02T09:00:00Z"},
        {"0 9 * * sat-sun", "2026-01-03T09:00:00Z", "2026-01-04T09:00:00Z"},
        {"0 9 * * sun-sun", "2026-01-04T09:00:00Z", "2026-01-11T09:00:00Z"},
        {"@daily", "2026-12-31T00:00:00Z", "2027-01-01T00:00:00Z"},
        {"*/20 1,3 * * *", "2026-01-01T01:40:00Z", "2026-01-01T03:00:00Z"},
        {"5/30 * * * *", "2026-01-01T00:05:00Z", "2026-01-01T00:35:00Z"},
        {"0 0 * * 7", "2026-01-01T00:00:00Z", "2026-01-04T00:00:00Z"},
        {"0 9 * * 1/2", "2026-01-02T09:00:00Z", "2026-01-05T09:00:00Z"},
        {"0 9 * * 7/2", "2026-01-02T09:00:00Z", "2026-01-04T09:00:00Z"},
        {"0 0 13 * fri", "2026-01-09T00:00:00Z", "2026-01-13T00:00:00Z"},
        {"0 0 29 feb ?", "2096-03-01T00:00:00Z", "2104-02-29T00:00:00Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        struct cron cron;
        cr_assert(cron_parse(cases[i][0], &cron, &error), "%s", error.message);
        cr_assert_str_eq(timestamp_format(cron_next_ms(&cron, at(cases[i][1])), 0).text,
                         cases[i][2]);
    }
}

Test(cron, says_which_field_is_wrong)
{
    const char *cases[][2] = {
        {"60 * * * *", "minute"},    {"* 5-1 * * *", "hour"},         {"* * 0 * *", "day of month"},
        {"* * * x *", "month"},      {"* * * * mon,", "day of week"}, {"*/0 * * * *", "minute"},
        {"* * * *", "five"},         {"@every 1h", "five"},           {"TZ=UTC * * * * *", "UTC"},
        {"0 0 30 2 *", "not exist"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        struct cron cron;
        cr_assert_not(cron_parse(cases[i][0], &cron, &error), "%s", cases[i][0]);
        cr_assert_not_null(strstr(error.message, cases[i][1]), "%s", error.message);
    }
}
