/* One time series of a metric, and its lines in Prometheus' text format. */
#pragma once

#include "core/base/buffer.h"
#include "ports/metrics.h"

struct series {
    const char *labels[METRIC_LABELS_MAX]; /* "" where the metric has none. */
    double value;                          /* For a histogram, the sum. */
    uint64_t buckets[]; /* A histogram's: one for each bound, then +Inf. Not cumulative. */
};

/* Release with free(). */
struct series *series_new(const struct metric *metric, struct metric_labels labels);

/* Like strcmp, label by label. */
int series_compare(const struct series *series, struct metric_labels labels);

void series_record(struct series *series, const struct metric *metric, double value);

/* The HELP and TYPE lines. */
void series_write_heading(const struct metric *metric, struct buffer *text);
void series_write(const struct series *series, const struct metric *metric, struct buffer *text);
