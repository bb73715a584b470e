#include "test/unit/adapters/record/fixture.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "adapters/codec/file/manifest.h"
#include "test/support/cluster_driver.h"

#define START_MS INT64_C(1767225600000) /* 2026-01-01 */

struct recording_fixture fixture;

static bool apply(void *context, const struct manifest *manifest, struct error *error)
{
    (void)context, (void)error;
    memory_cluster_apply_object(fixture.simulation.cluster, manifest->object);
    return true;
}

void recording_fixture_open(void)
{
    char folder[] = "/tmp/node-warden-record-XXXXXX";
    cr_assert_not_null(mkdtemp(folder));
    fixture.folder = arena_string(&fixture.arena, folder);
    fixture.path = arena_format(&fixture.arena, "%s/recording", folder);
    simulation_init(&fixture.simulation, START_MS);
    struct error error;
    cr_assert(manifest_read(recording_fixture_policy_file("10s", "10s"),
                            (struct manifest_sink){NULL, apply}, &error));
}

void recording_fixture_close(void)
{
    recording_fixture_stop();
    simulation_fini(&fixture.simulation);
    DIR *folder = opendir(fixture.folder);
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    }
    cr_assert(folder != NULL && closedir(folder) == 0 && rmdir(fixture.folder) == 0);
    buffer_fini(&fixture.log);
    arena_fini(&fixture.arena);
}

static void write_log_entry(void *self, const struct log_entry *entry)
{
    (void)self;
    const char *cause = entry->fields[1].key != NULL ? entry->fields[1].value : "";
    buffer_format(&fixture.log, "%s (%s)\n", entry->message, cause);
}

void recording_fixture_start(size_t max_bytes)
{
    struct recorder_options options = {fixture.path,
                                       max_bytes,
                                       "test",
                                       {UINT64_MAX, .status_list_limit = 3, .node_writes_max = 2}};
    simulation_start(&fixture.simulation, &options.engine);
    struct error error;
    fixture.recorder = recorder_new(&options, loop_engine(fixture.simulation.loop),
                                    (struct log_port){NULL, write_log_entry}, &error);
    cr_assert_not_null(fixture.recorder, "%s", error.message);
    loop_observe(fixture.simulation.loop,
                 (struct loop_observer){fixture.recorder, recorder_stepped});
    recording_fixture_run_for(0);
}

void recording_fixture_stop(void)
{
    if (fixture.simulation.loop != NULL) {
        loop_stop(fixture.simulation.loop);
    }
    simulation_kill(&fixture.simulation);
    recorder_free(fixture.recorder);
    fixture.recorder = NULL;
}

void recording_fixture_run_for(int64_t duration_ms)
{
    simulation_run_until(&fixture.simulation, fixture.simulation.clock.now.wall_ms + duration_ms);
}

void recording_fixture_set_health(const char *name, bool sick)
{
    const struct node *old = memory_cluster_node(fixture.simulation.cluster, name);
    struct node node =
        old != NULL ? *old : (struct node){.name = name, .uid = "", .provider_id = ""};
    struct node_condition condition = {.type = "Sick",
                                       .transition_ms = fixture.simulation.clock.now.wall_ms,
                                       .status = sick ? CONDITION_TRUE : CONDITION_FALSE};
    node.conditions = (struct node_conditions){&condition, 1};
    memory_cluster_put_node(fixture.simulation.cluster, &node);
}

const char *recording_fixture_policy_file(const char *enter, const char *exit)
{
    const char *path = arena_format(&fixture.arena, "%s/%s-%s.yaml", fixture.folder, enter, exit);
    recording_fixture_write(path,
                            arena_format(&fixture.arena,
                                         "apiVersion: warden.scality.com/v1alpha1\n"
                                         "kind: NodeRemediationPolicy\n"
                                         "metadata: {name: p}\n"
                                         "spec:\n"
                                         "  condition: {type: Sick}\n"
                                         "  debounce: {enter: %s, exit: %s}\n"
                                         "  remediations: {taint: {key: %s, effect: NoSchedule}}\n",
                                         enter, exit, RECORDING_FIXTURE_KEY));
    return path;
}

const char *recording_fixture_read(const char *path)
{
    FILE *file = fopen(path, "re");
    cr_assert_not_null(file, "%s", path);
    static char bytes[1 << 20];
    size_t length = fread(bytes, 1, sizeof bytes, file);
    cr_assert(feof(file) && fclose(file) == 0);
    return arena_string_sized(&fixture.arena, bytes, length);
}

void recording_fixture_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    cr_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

struct replay_output recording_fixture_replay(const char *path, const char *policy_file)
{
    char *text = NULL;
    size_t length = 0;
    FILE *output = open_memstream(&text, &length);
    struct error error = {""};
    enum exit_status status = policy_file == NULL
                                  ? replay_verify(path, (struct timeline_filter){0}, output, &error)
                                  : replay_what_if(path, (struct string_list){&policy_file, 1},
                                                   (struct timeline_filter){0}, output, &error);
    cr_assert_eq(fclose(output), 0);
    struct replay_output outcome = {
        status,
        arena_format(&fixture.arena, "%s%s", text, status == EXIT_ERROR ? error.message : "")};
    free(text);
    return outcome;
}
