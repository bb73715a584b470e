/* Records the real loop on 5,000 nodes, for a short and a long while and in a storm, and replays
 * that. Each figure comes from a process of its own, so that its peak memory is its own too. */
#include "cmd/replay/replay.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapters/codec/file/manifest.h"
#include "adapters/memory/discard.h"
#include "adapters/record/recorder.h"
#include "cmd/simulation.h"
#include "test/bench/measure.h"
#include "test/support/cluster_driver.h"

#define POLICY_FILE FIXTURES_DIR "/recordings/hasty-policy.yaml"

enum {
    NODES = 5000,
    LABELS = 12,
    REPORTS_PER_SECOND = 500, /* Each node reports every ten seconds. */
};

struct job {
    const char *path;
    size_t reports;
    size_t reports_per_change;
    struct string_list policies; /* For -f. */
};

static bool apply(void *cluster, const struct manifest *manifest, struct error *error)
{
    (void)error;
    memory_cluster_apply_object(cluster, manifest->object);
    return true;
}

static void put_node(struct simulation *simulation, const char *name, enum condition_status sick)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node_condition conditions[] = {
        {.type = "MemoryPressure", .transition_ms = 0, .status = CONDITION_FALSE},
        {.type = "DiskPressure", .transition_ms = 0, .status = CONDITION_FALSE},
        {.type = "PIDPressure", .transition_ms = 0, .status = CONDITION_FALSE},
        {.type = "Ready", .transition_ms = 0, .status = CONDITION_TRUE},
        {.type = "Sick", .transition_ms = simulation->clock.now.wall_ms, .status = sick},
    };
    struct node node = {name, "", "", "", .conditions = {conditions, COUNT_OF(conditions)}};
    for (int i = 0; i < LABELS; i++) {
        string_map_put(&arena, &node.labels.pairs, arena_format(&arena, "example.com/label-%d", i),
                       i == 0 ? name : "some-value");
    }
    memory_cluster_put_node(simulation->cluster, &node);
}

/* A heartbeat, or a change: a node falls sick, and at the next change it recovers. */
static void report(struct simulation *simulation, size_t number, size_t reports_per_change)
{
    char name[32];
    size_t change = number / reports_per_change;
    if (number % reports_per_change == 0) {
        (void)snprintf(name, sizeof name, "node-%zu", change / 2 % NODES);
        put_node(simulation, name, change % 2 == 0 ? CONDITION_TRUE : CONDITION_FALSE);
    } else {
        (void)snprintf(name, sizeof name, "node-%zu", number % NODES);
        memory_cluster_touch_node(simulation->cluster, name);
    }
    simulation_run_until(simulation,
                         simulation->clock.now.wall_ms + SECOND_MS / REPORTS_PER_SECOND);
}

struct timed_recorder {
    struct recorder *recorder;
    size_t inputs;
    double spent_s;
};

static void record_step(void *context, const struct input *input, struct instant now,
                        struct effects effects)
{
    struct timed_recorder *timed = context;
    double start_s = cpu_seconds();
    recorder_stepped(timed->recorder, input, now, effects);
    timed->spent_s += cpu_seconds() - start_s;
    timed->inputs++;
}

static void record(const struct job *job)
{
    struct simulation simulation;
    simulation_init(&simulation, 20000 * DAY_MS);
    struct error error;
    require(manifest_read(POLICY_FILE, (struct manifest_sink){simulation.cluster, apply}, &error),
            &error);
    for (size_t i = 0; i < NODES; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "node-%zu", i);
        put_node(&simulation, name, CONDITION_FALSE);
    }
    struct recorder_options options = {
        job->path, SIZE_MAX, "bench", {.status_list_limit = 500, .node_writes_max = 8}};
    simulation_start(&simulation, &options.engine);
    struct timed_recorder timed = {.recorder = recorder_new(&options, loop_engine(simulation.loop),
                                                            discard_log_port(), &error)};
    require(timed.recorder != NULL, &error);
    loop_observe(simulation.loop, (struct loop_observer){&timed, record_step});
    for (size_t i = 0; i < job->reports; i++) {
        report(&simulation, i, job->reports_per_change);
    }
    recorder_free(timed.recorder);
    simulation_fini(&simulation);
    printf("record     %8zu inputs  %5.1f us each\n", timed.inputs,
           timed.spent_s * 1e6 / (double)timed.inputs);
}

static size_t count_inputs(const char *path)
{
    FILE *file = fopen(path, "re");
    require(file != NULL, &(struct error){"cannot open the recording"});
    size_t inputs = 0;
    for (char line[4096]; fgets(line, sizeof line, file) != NULL;) {
        inputs += string_starts_with(line, "{\"input\"");
    }
    (void)fclose(file);
    return inputs;
}

static void replay(const struct job *job)
{
    FILE *output = fopen("/dev/null", "we");
    struct error error = {"the replay differs"};
    double start_s = cpu_seconds();
    enum exit_status status =
        job->policies.count > 0
            ? replay_what_if(job->path, job->policies, (struct timeline_filter){0}, output, &error)
            : replay_verify(job->path, (struct timeline_filter){0}, output, &error);
    double spent_s = cpu_seconds() - start_s;
    (void)fclose(output);
    require(status == EXIT_OK, &error);
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    size_t inputs = count_inputs(job->path);
    printf("replay %-3s %8zu inputs  %7.0f a second  %5.1f MiB at peak\n",
           job->policies.count > 0 ? "-f" : "", inputs, (double)inputs / spent_s,
           (double)usage.ru_maxrss / 1024);
}

static bool in_own_process(void (*work)(const struct job *job), struct job job)
{
    pid_t child = fork();
    if (child == 0) {
        work(&job);
        exit(EXIT_SUCCESS);
    }
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool measure(size_t reports, size_t reports_per_change)
{
    printf("%zu reports, one in %zu a change\n", reports, reports_per_change);
    (void)fflush(stdout);
    const char *policy = POLICY_FILE;
    char path[] = "/tmp/node-warden-bench-XXXXXX";
    int file = mkstemp(path);
    bool done = file >= 0 && close(file) == 0 &&
                in_own_process(record, (struct job){path, reports, reports_per_change, {0}}) &&
                in_own_process(replay, (struct job){.path = path}) &&
                in_own_process(replay, (struct job){path, .policies = {&policy, 1}});
    (void)unlink(path);
    return done;
}

int main(void)
{
    bool done = measure(100000, 200) && measure(1000000, 200) && measure(10000, 1);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
