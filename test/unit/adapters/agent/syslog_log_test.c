#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/agent/syslog_log.h"

static char folder[] = "/tmp/node-warden-syslog-XXXXXX";
static struct buffer ring;
static struct buffer seen;
static struct syslog_log reader;
static struct kernel_log_port port;
static int wake;

static void set_up(void)
{
    cr_assert_not_null(mkdtemp(folder));
    port = syslog_log_port(&reader, folder);
    cr_assert_eq(mkfifo(reader.wake_path, S_IRUSR | S_IWUSR), 0);
    wake = open(reader.wake_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

static void tear_down(void)
{
    (void)unlink(reader.wake_path);
    (void)unlink(reader.stand_in_path);
    (void)rmdir(folder);
}

TestSuite(syslog_log, .init = set_up, .fini = tear_down);

static void note_line(void *context, const struct kernel_line *line)
{
    (void)context;
    buffer_format(&seen, "%s%s|", line->from_kernel ? "" : "user:", line->text);
}

static void note_loss(void *context)
{
    (void)context;
    buffer_append_string(&seen, "LOSS|");
}

static const char *read_log(void)
{
    int64_t time_ms = 0;
    struct error error;
    buffer_truncate(&seen, 0);
    struct kernel_line_sink sink = {NULL, note_line, note_loss};
    return port.read(port.self, sink, &time_ms, &error) ? buffer_string(&seen) : "failed";
}

static const char *read_after(const char *lines)
{
    buffer_append_string(&ring, lines);
    FILE *file = fopen(reader.stand_in_path, "we");
    cr_assert(file != NULL && fputs(buffer_string(&ring), file) >= 0 && fclose(file) == 0);
    cr_assert_eq(write(wake, "!", 1), 1);
    return read_log();
}

static void add_burst(int second, int lines)
{
    for (int i = 0; i < lines; i++) {
        buffer_format(&ring, "<3>[    %d.%06d] b\n", second, i);
    }
}

Test(syslog_log, each_line_is_delivered_once)
{
    cr_assert_str_eq(read_after(""), "");
    cr_assert_str_eq(read_after("<3>[    1.000001] a\n<11>[    1.000002] b\n"), "a|user:b|");
    cr_assert_str_eq(read_after(""), "");
    cr_assert_str_eq(read_after("<3>[    1.000003][  T12] a\n<3>no time\n"), "a|no time|");
}

Test(syslog_log, nothing_is_taken_from_the_hosts_logger)
{
    char unread[8];
    cr_assert_str_eq(read_after(""), "");
    cr_assert_str_eq(read_after("<3>[    1.000000] a\n"), "a|");
    cr_assert_eq(read(wake, unread, sizeof unread), 2);
}

Test(syslog_log, a_newline_in_a_message_does_not_start_another)
{
    cr_assert_str_eq(read_after("<6>[    2.000000] x[1]: segfault in \n"
                                "<6>[    2.000000] forged\n<6>[    2.000001] next\n"),
                     "x[1]: segfault in |next|");
}

Test(syslog_log, a_ring_that_drops_only_old_lines_loses_none)
{
    add_burst(1, 13000);
    cr_assert_eq(strlen(read_after("")), 13000 * strlen("b|"));
    buffer_consume(&ring, ring.length / 2);
    add_burst(2, 6500);
    cr_assert_eq(strlen(read_after("")), 6500 * strlen("b|"));
}

Test(syslog_log, a_ring_that_has_wrapped_or_was_cleared_is_a_loss)
{
    cr_assert_str_eq(read_after("<3>[    1.000000] a\n"), "a|");
    buffer_truncate(&ring, 0);
    cr_assert_str_eq(read_after("<3>[    2.000000] b\n"), "LOSS|b|");
    cr_assert_str_eq(read_after("<3>[    3.000000] c\n"), "c|");
}

Test(syslog_log, a_whole_ring_of_new_lines_may_hide_a_gap)
{
    cr_assert_str_eq(read_after("<3>[    1.000000] a\n"), "a|");
    add_burst(2, 13000);
    cr_assert(string_starts_with(read_after(""), "LOSS|b|"));
}

Test(syslog_log, a_log_that_cannot_be_watched_or_read_is_a_failure)
{
    cr_assert_str_eq(read_log(), "failed");
    cr_assert_str_eq(read_after("<3>[    1.000000] a\n"), "a|");
    port = syslog_log_port(&reader, folder);
    cr_assert_eq(unlink(reader.wake_path), 0);
    cr_assert_str_eq(read_log(), "failed");
}
