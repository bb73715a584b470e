#include "adapters/metrics/registry.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "adapters/metrics/series.h"
#include "core/base/memory.h"
#include "core/base/vector.h"

struct family {
    const struct metric *metric;
    struct vector series; /* In order of labels. */
};

struct metrics_registry {
    pthread_mutex_t mutex;
    struct vector families; /* In order of name. */
};

static const struct metric DROPPED = {
    .name = "node_warden_metric_samples_dropped_total",
    .help = "Samples that were not kept because their metric has too many series.",
    .type = METRIC_COUNTER,
    .labels = {"metric"},
};

struct metrics_registry *metrics_registry_new(void)
{
    struct metrics_registry *registry = memory_new(sizeof *registry);
    pthread_mutex_init(&registry->mutex, NULL);
    return registry;
}

void metrics_registry_free(struct metrics_registry *registry)
{
    if (registry == NULL) {
        return;
    }
    for (size_t i = 0; i < registry->families.count; i++) {
        struct family *family = registry->families.items[i];
        vector_free_items(&family->series);
    }
    vector_free_items(&registry->families);
    pthread_mutex_destroy(&registry->mutex);
    free(registry);
}

static const char *family_name(const void *item)
{
    const struct family *family = item;
    return family->metric->name;
}

static struct family *family_of(struct metrics_registry *registry, const struct metric *metric)
{
    struct vector *families = &registry->families;
    size_t rank = vector_rank(families, metric->name, family_name);
    if (rank == families->count || strcmp(family_name(families->items[rank]), metric->name) != 0) {
        struct family *family = memory_new(sizeof *family);
        family->metric = metric;
        vector_insert(families, rank, family);
    }
    struct family *family = families->items[rank];
    assert(family->metric == metric); /* One name, one declaration. */
    return family;
}

static const char *first_label(const void *item)
{
    const struct series *series = item;
    return series->labels[0];
}

/* NULL if it is new and there is no room for it. */
static struct series *series_of(struct family *family, struct metric_labels labels)
{
    struct vector *all = &family->series;
    size_t rank = labels.values[0] != NULL ? vector_rank(all, labels.values[0], first_label) : 0;
    for (; rank < all->count; rank++) {
        int order = series_compare(all->items[rank], labels);
        if (order == 0) {
            return all->items[rank];
        }
        if (order > 0) {
            break;
        }
    }
    if (all->count == METRICS_SERIES_MAX) {
        return NULL;
    }
    vector_insert(all, rank, series_new(family->metric, labels));
    return all->items[rank];
}

static void record(void *self, const struct metric *metric, struct metric_labels labels,
                   double value)
{
    struct metrics_registry *registry = self;
    pthread_mutex_lock(&registry->mutex);
    struct series *series = series_of(family_of(registry, metric), labels);
    if (series == NULL) {
        series = series_of(family_of(registry, &DROPPED), (struct metric_labels){{metric->name}});
        series_record(series, &DROPPED, 1);
    } else if (!isnan(value)) {
        series_record(series, metric, value);
    }
    pthread_mutex_unlock(&registry->mutex);
}

static void forget(void *self, const struct metric *metric, const char *label)
{
    struct metrics_registry *registry = self;
    pthread_mutex_lock(&registry->mutex);
    struct vector *all = &family_of(registry, metric)->series;
    size_t rank = vector_rank(all, label, first_label);
    while (rank < all->count && strcmp(first_label(all->items[rank]), label) == 0) {
        free(all->items[rank]);
        vector_remove_at(all, rank);
    }
    pthread_mutex_unlock(&registry->mutex);
}

struct metrics_port metrics_registry_port(struct metrics_registry *registry)
{
    return (struct metrics_port){.self = registry, .record = record, .forget = forget};
}

void metrics_registry_write(struct metrics_registry *registry, struct buffer *text)
{
    pthread_mutex_lock(&registry->mutex);
    for (size_t i = 0; i < registry->families.count; i++) {
        const struct family *family = registry->families.items[i];
        if (family->series.count > 0) {
            series_write_heading(family->metric, text);
        }
        for (size_t j = 0; j < family->series.count; j++) {
            series_write(family->series.items[j], family->metric, text);
        }
    }
    pthread_mutex_unlock(&registry->mutex);
}
