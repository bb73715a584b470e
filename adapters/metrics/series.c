#include "adapters/metrics/series.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/strings.h"

struct series *series_new(const struct metric *metric, struct metric_labels labels)
{
    size_t bucket_count = metric->type == METRIC_HISTOGRAM ? metric->bound_count + 1 : 0;
    size_t bytes = sizeof(struct series) + bucket_count * sizeof(uint64_t);
    for (size_t i = 0; i < METRIC_LABELS_MAX; i++) {
        bytes += strlen(string_or_empty(labels.values[i])) + 1;
    }
    struct series *series = memory_new(bytes);
    char *room = (char *)&series->buckets[bucket_count];
    for (size_t i = 0; i < METRIC_LABELS_MAX; i++) {
        size_t label_bytes = strlen(string_or_empty(labels.values[i])) + 1;
        series->labels[i] = memcpy(room, string_or_empty(labels.values[i]), label_bytes);
        room += label_bytes;
    }
    return series;
}

int series_compare(const struct series *series, struct metric_labels labels)
{
    int order = 0;
    for (size_t i = 0; i < METRIC_LABELS_MAX && order == 0; i++) {
        order = strcmp(series->labels[i], string_or_empty(labels.values[i]));
    }
    return order;
}

void series_record(struct series *series, const struct metric *metric, double value)
{
    series->value = metric->type == METRIC_GAUGE ? value : series->value + value;
    if (metric->type == METRIC_HISTOGRAM) {
        size_t bucket = 0;
        while (bucket < metric->bound_count && value > metric->bounds[bucket]) {
            bucket++;
        }
        series->buckets[bucket]++;
    }
}

/* `special` holds the characters that take a backslash. */
static void write_escaped(const char *raw, const char *special, struct buffer *text)
{
    for (;;) {
        size_t plain_bytes = strcspn(raw, special);
        buffer_append(text, raw, plain_bytes);
        raw += plain_bytes;
        if (*raw == '\0') {
            return;
        }
        buffer_format(text, "\\%c", *raw == '\n' ? 'n' : *raw);
        raw++;
    }
}

void series_write_heading(const struct metric *metric, struct buffer *text)
{
    static const char *const TYPES[] = {
        [METRIC_COUNTER] = "counter",
        [METRIC_GAUGE] = "gauge",
        [METRIC_HISTOGRAM] = "histogram",
    };
    buffer_format(text, "# HELP %s ", metric->name);
    write_escaped(metric->help, "\\\n", text);
    buffer_format(text, "\n# TYPE %s %s\n", metric->name, TYPES[metric->type]);
}

/* `bucket` is the "le" label with its value, or NULL. */
static void write_line(const struct series *series, const struct metric *metric, const char *suffix,
                       const char *bucket, double value, struct buffer *text)
{
    buffer_format(text, "%s%s", metric->name, suffix);
    char separator = '{';
    for (size_t i = 0; i < METRIC_LABELS_MAX && metric->labels[i] != NULL; i++) {
        buffer_format(text, "%c%s=\"", separator, metric->labels[i]);
        write_escaped(series->labels[i], "\\\n\"", text);
        buffer_append_string(text, "\"");
        separator = ',';
    }
    if (bucket != NULL) {
        buffer_format(text, "%c%s", separator, bucket);
        separator = ',';
    }
    buffer_format(text, "%s %.15g\n", separator == ',' ? "}" : "", value);
}

static void write_histogram(const struct series *series, const struct metric *metric,
                            struct buffer *text)
{
    CLEANUP(buffer_fini) struct buffer bucket = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < metric->bound_count; i++) {
        count += series->buckets[i];
        buffer_truncate(&bucket, 0);
        buffer_format(&bucket, "le=\"%.15g\"", metric->bounds[i]);
        write_line(series, metric, "_bucket", bucket.bytes, (double)count, text);
    }
    count += series->buckets[metric->bound_count];
    write_line(series, metric, "_bucket", "le=\"+Inf\"", (double)count, text);
    write_line(series, metric, "_sum", NULL, series->value, text);
    write_line(series, metric, "_count", NULL, (double)count, text);
}

void series_write(const struct series *series, const struct metric *metric, struct buffer *text)
{
    if (metric->type == METRIC_HISTOGRAM) {
        write_histogram(series, metric, text);
    } else {
        write_line(series, metric, "", NULL, series->value, text);
    }
}
