#include "adapters/metrics/process.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "adapters/metrics/series.h"
#include "core/base/instant.h"

static void write_one(const char *name, enum metric_type type, const char *help, double value,
                      struct buffer *text)
{
    struct metric metric = {.name = name, .help = help, .type = type};
    series_write_heading(&metric, text);
    series_write(&(struct series){.value = value}, &metric, text);
}

static void write_memory(struct buffer *text)
{
    FILE *file = fopen("/proc/self/statm", "re");
    if (file == NULL) {
        return;
    }
    char line[128];
    if (fgets(line, sizeof line, file) != NULL) {
        double page_bytes = (double)sysconf(_SC_PAGESIZE);
        char *rest = NULL;
        double virtual_pages = (double)strtoull(line, &rest, 10);
        double resident_pages = (double)strtoull(rest, NULL, 10);
        write_one("process_resident_memory_bytes", METRIC_GAUGE, "Memory that is resident.",
                  resident_pages * page_bytes, text);
        write_one("process_virtual_memory_bytes", METRIC_GAUGE, "Address space that is mapped.",
                  virtual_pages * page_bytes, text);
    }
    (void)fclose(file);
}

static void write_descriptors(struct buffer *text)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        write_one("process_max_fds", METRIC_GAUGE, "The limit on open file descriptors.",
                  (double)limit.rlim_cur, text);
    }
    DIR *folder = opendir("/proc/self/fd");
    if (folder == NULL) {
        return;
    }
    double open_count = -1; /* The folder's own. */
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        open_count += entry->d_name[0] != '.';
    }
    closedir(folder);
    write_one("process_open_fds", METRIC_GAUGE, "File descriptors that are open.", open_count,
              text);
}

void process_metrics_write(int64_t started_wall_ms, struct buffer *text)
{
    struct timespec cpu;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu) == 0) {
        write_one("process_cpu_seconds_total", METRIC_COUNTER, "CPU time used, user and system.",
                  (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9, text);
    }
    write_descriptors(text);
    write_memory(text);
    write_one("process_start_time_seconds", METRIC_GAUGE, "When the process started, since 1970.",
              (double)started_wall_ms / SECOND_MS, text);
}
