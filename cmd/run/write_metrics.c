#include "cmd/run/write_metrics.h"

#include "adapters/kube/cluster.h"
#include "adapters/system/stopwatch.h"
#include "core/base/memory.h"
#include "core/view.h"

/* The name of the Go operator's one controller, and of its queue. */
#define CONTROLLER "noderemediationpolicy"

static const double BOUNDS_S[] = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                  0.5,   1,     2.5,  5,     10,   60};

#define CONTROLLER_METRIC(constant, ...) \
    static const struct metric constant = {__VA_ARGS__, .labels = {"controller"}}
#define QUEUE_METRIC(constant, ...) \
    static const struct metric constant = {__VA_ARGS__, .labels = {"controller", "name"}}

static const struct metric RECONCILES = {
    "controller_runtime_reconcile_total",
    "Writes to the API server that have had their reply, by result.", METRIC_COUNTER,
    .labels = {"controller", "result"}};

CONTROLLER_METRIC(RECONCILE_ERRORS, "controller_runtime_reconcile_errors_total",
                  "Writes that the API server refused, or that got no answer.", METRIC_COUNTER);
CONTROLLER_METRIC(RECONCILE_TIME, "controller_runtime_reconcile_time_seconds",
                  "Time from sending a write to its reply.", METRIC_HISTOGRAM,
                  METRIC_BOUNDS(BOUNDS_S));
CONTROLLER_METRIC(ACTIVE_WORKERS, "controller_runtime_active_workers", "Writes in flight.",
                  METRIC_GAUGE);
CONTROLLER_METRIC(
    WORKERS_MAX, "controller_runtime_max_concurrent_reconciles",
    "Writes that can be in flight: a fixed number for nodes, and one for each other object.",
    METRIC_GAUGE);
QUEUE_METRIC(ADDS, "workqueue_adds_total", "Writes that have become ready to be sent.",
             METRIC_COUNTER);
QUEUE_METRIC(DEPTH, "workqueue_depth", "Nodes whose write is ready and waits for a free slot.",
             METRIC_GAUGE);
QUEUE_METRIC(RETRIES, "workqueue_retries_total",
             "Writes that did not succeed and are planned anew.", METRIC_COUNTER);
QUEUE_METRIC(QUEUE_TIME, "workqueue_queue_duration_seconds",
             "Time from a change to a node being due to sending the write that made it.",
             METRIC_HISTOGRAM, METRIC_BOUNDS(BOUNDS_S));
QUEUE_METRIC(WORK_TIME, "workqueue_work_duration_seconds",
             "Time from sending a write to its reply.", METRIC_HISTOGRAM, METRIC_BOUNDS(BOUNDS_S));
QUEUE_METRIC(UNFINISHED, "workqueue_unfinished_work_seconds",
             "The ages of all the writes in flight, added up.", METRIC_GAUGE);
QUEUE_METRIC(LONGEST_RUNNING, "workqueue_longest_running_processor_seconds",
             "The age of the oldest write in flight.", METRIC_GAUGE);

static const struct {
    const char *name;
    bool is_error;
    bool is_retried;
} RESULTS[] = {
    [OUTCOME_DONE] = {"success", false, false},
    [OUTCOME_GONE] = {"success", false, false}, /* Nothing is left to reconcile. */
    [OUTCOME_CONFLICT] = {"requeue", false, true},
    [OUTCOME_DEFERRED] = {"requeue_after", false, true},
    [OUTCOME_REJECTED] = {"error", true, true},
    [OUTCOME_UNKNOWN] = {"error", true, true},
};

struct inflight_request {
    uint64_t id;
    double sent_s;
    int64_t sent_wall_ms;
};

static void record(const struct write_metrics *metrics, const struct metric *metric, double value)
{
    METRIC_RECORD(metrics->port, metric, value, CONTROLLER,
                  metric->labels[1] != NULL ? CONTROLLER : NULL);
}

static void count_result(const struct write_metrics *metrics, enum outcome outcome, double count)
{
    METRIC_RECORD(metrics->port, &RECONCILES, count, CONTROLLER, RESULTS[outcome].name);
    record(metrics, &RECONCILE_ERRORS, RESULTS[outcome].is_error ? count : 0);
    record(metrics, &RETRIES, RESULTS[outcome].is_retried ? count : 0);
}

void write_metrics_init(struct write_metrics *metrics, struct metrics_port port)
{
    *metrics = (struct write_metrics){.port = port};
    for (size_t outcome = 0; outcome < COUNT_OF(RESULTS); outcome++) {
        count_result(metrics, (enum outcome)outcome, 0);
    }
    /* So that they are there, empty, before the first write. */
    record(metrics, &RECONCILE_TIME, METRIC_NO_SAMPLE);
    record(metrics, &QUEUE_TIME, METRIC_NO_SAMPLE);
    record(metrics, &WORK_TIME, METRIC_NO_SAMPLE);
}

void write_metrics_fini(struct write_metrics *metrics)
{
    vector_free_items(&metrics->inflight);
}

/* The changes that a write made are among the effects of its reply. */
static void record_reply(const struct write_metrics *metrics,
                         const struct inflight_request *request, enum outcome outcome,
                         struct effects effects)
{
    double took_s = stopwatch_now_s() - request->sent_s;
    record(metrics, &RECONCILE_TIME, took_s);
    record(metrics, &WORK_TIME, took_s);
    count_result(metrics, outcome, 1);

    int64_t due_ms = TIME_NEVER;
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED && effect->change.due_ms != TIME_UNSET) {
            due_ms = min_i64(due_ms, effect->change.due_ms);
        }
    }
    if (due_ms != TIME_NEVER) {
        record(metrics, &QUEUE_TIME,
               (double)max_i64(request->sent_wall_ms - due_ms, 0) / SECOND_MS);
    }
}

void write_metrics_step(struct write_metrics *metrics, const struct input *input,
                        struct instant now, struct effects effects)
{
    for (size_t i = 0; input->type == INPUT_REPLY && i < metrics->inflight.count; i++) {
        struct inflight_request *request = metrics->inflight.items[i];
        if (request->id == input->reply->id) {
            record_reply(metrics, request, input->reply->outcome, effects);
            vector_remove_at(&metrics->inflight, i);
            free(request);
            break;
        }
    }
    for (size_t i = 0; i < effects.count; i++) {
        /* A repair's calls are mostly reads, and a refused eviction is a budget at work. */
        if (effects.items[i].type == EFFECT_REQUEST &&
            effects.items[i].request.type != REQUEST_DYNAMIC) {
            struct inflight_request *request = memory_new(sizeof *request);
            *request = (struct inflight_request){effects.items[i].request.id, stopwatch_now_s(),
                                                 now.wall_ms};
            vector_append(&metrics->inflight, request);
            metrics->sent++;
        }
    }
}

void write_metrics_refresh(struct write_metrics *metrics, const struct engine *engine)
{
    /* Each added write has either been sent or is still waiting. */
    size_t depth = view_backlog(engine);
    size_t accounted = metrics->sent + depth;
    record(metrics, &ADDS, accounted > metrics->depth ? (double)(accounted - metrics->depth) : 0);
    record(metrics, &DEPTH, (double)depth);
    metrics->sent = 0;
    metrics->depth = depth;

    double now_s = stopwatch_now_s();
    double unfinished_s = 0;
    double longest_s = 0;
    for (size_t i = 0; i < metrics->inflight.count; i++) {
        const struct inflight_request *request = metrics->inflight.items[i];
        unfinished_s += now_s - request->sent_s;
        longest_s = i == 0 ? unfinished_s : longest_s;
    }
    record(metrics, &UNFINISHED, unfinished_s);
    record(metrics, &LONGEST_RUNNING, longest_s);
    record(metrics, &ACTIVE_WORKERS, (double)metrics->inflight.count);

    size_t workers_max = KUBE_NODE_WRITES_MAX;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        workers_max +=
            kind != KIND_NODE && !kind_names(kind)->read_only ? view_count(engine, kind) : 0;
    }
    record(metrics, &WORKERS_MAX, (double)workers_max);
}
