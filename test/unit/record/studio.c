#include "test/unit/record/studio.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "adapters/codec/file/manifest.h"

#define START_MS INT64_C(1767225600000) /* 2026-01-01 */

struct studio studio;

static bool apply(void *context, const struct manifest *manifest, struct error *error)
{
    (void)context, (void)error;
    memory_cluster_apply_object(studio.rehearsal.cluster, manifest->object);
    return true;
}

void studio_open(void)
{
    char folder[] = "/tmp/node-warden-record-XXXXXX";
    cr_assert_not_null(mkdtemp(folder));
    studio.folder = arena_text(&studio.arena, folder);
    studio.path = arena_format(&studio.arena, "%s/recording", folder);
    rehearsal_init(&studio.rehearsal, START_MS);
    struct error error;
    cr_assert(manifest_read(studio_policy_file("10s", "10s"), (struct manifest_sink){NULL, apply},
                            &error));
}

void studio_close(void)
{
    studio_stop();
    rehearsal_fini(&studio.rehearsal);
    DIR *folder = opendir(studio.folder);
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    }
    cr_assert(folder != NULL && closedir(folder) == 0 && rmdir(studio.folder) == 0);
    buffer_fini(&studio.log);
    arena_fini(&studio.arena);
}

static void write_notice(void *self, const struct notice *notice)
{
    (void)self;
    const char *cause = notice->fields[1].key != NULL ? notice->fields[1].value : "";
    buffer_format(&studio.log, "%s (%s)\n", notice->message, cause);
}

void studio_start(size_t max_bytes)
{
    struct recorder_options options = {
        studio.path, max_bytes, "test", {UINT64_MAX, .status_list_limit = 3, .node_writes_max = 2}};
    rehearsal_start(&studio.rehearsal, &options.engine);
    struct error error;
    studio.recorder = recorder_new(&options, loop_engine(studio.rehearsal.loop),
                                   (struct log_port){NULL, write_notice}, &error);
    cr_assert_not_null(studio.recorder, "%s", error.message);
    loop_observe(studio.rehearsal.loop, (struct loop_observer){studio.recorder, recorder_stepped});
    studio_run_for(0);
}

void studio_stop(void)
{
    if (studio.rehearsal.loop != NULL) {
        loop_stop(studio.rehearsal.loop);
    }
    rehearsal_kill(&studio.rehearsal);
    recorder_free(studio.recorder);
    studio.recorder = NULL;
}

void studio_run_for(int64_t duration_ms)
{
    rehearsal_run_until(&studio.rehearsal, studio.rehearsal.clock.now.wall_ms + duration_ms);
}

void studio_set_health(const char *name, bool sick)
{
    const struct node *old = memory_cluster_node(studio.rehearsal.cluster, name);
    struct node node =
        old != NULL ? *old : (struct node){.name = name, .uid = "", .provider_id = ""};
    struct node_condition condition = {"Sick", studio.rehearsal.clock.now.wall_ms,
                                       sick ? TRUTH_TRUE : TRUTH_FALSE};
    node.conditions = (struct node_conditions){&condition, 1};
    memory_cluster_put_node(studio.rehearsal.cluster, &node);
}

const char *studio_policy_file(const char *enter, const char *exit)
{
    const char *path = arena_format(&studio.arena, "%s/%s-%s.yaml", studio.folder, enter, exit);
    studio_write(path, arena_format(&studio.arena,
                                    "apiVersion: warden.scality.com/v1alpha1\n"
                                    "kind: NodeRemediationPolicy\n"
                                    "metadata: {name: p}\n"
                                    "spec:\n"
                                    "  condition: {type: Sick}\n"
                                    "  debounce: {enter: %s, exit: %s}\n"
                                    "  remediations: {taint: {key: %s, effect: NoSchedule}}\n",
                                    enter, exit, STUDIO_KEY));
    return path;
}

const char *studio_read(const char *path)
{
    FILE *file = fopen(path, "re");
    cr_assert_not_null(file, "%s", path);
    static char bytes[1 << 20];
    size_t length = fread(bytes, 1, sizeof bytes, file);
    cr_assert(feof(file) && fclose(file) == 0);
    return arena_text_sized(&studio.arena, bytes, length);
}

void studio_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    cr_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

struct outcome_of_replay studio_replay(const char *path, const char *policy_file)
{
    char *text = NULL;
    size_t length = 0;
    FILE *output = open_memstream(&text, &length);
    struct error error = {""};
    enum exit_status status =
        policy_file == NULL
            ? replay_verify(path, output, &error)
            : replay_rehearse(path, (struct text_list){&policy_file, 1}, output, &error);
    cr_assert_eq(fclose(output), 0);
    struct outcome_of_replay outcome = {
        status,
        arena_format(&studio.arena, "%s%s", text, status == EXIT_ERROR ? error.message : "")};
    free(text);
    return outcome;
}
