#include "cmd/plan/live.h"

#include "adapters/kube/cluster.h"
#include "cmd/cli/printer.h"
#include "core/preview/plan.h"

enum {
    PROGRESS_EVERY_NODES = 100
};

struct live_reading {
    struct memory_cluster *cluster;
    bool done[KIND_COUNT];
    bool listed[KIND_COUNT];
    size_t kinds_left;
    size_t nodes;
    const char *omissions[KIND_COUNT]; /* Why a kind is left out. */
    struct arena arena;
    struct error *error;
    bool failed;
};

static bool merge_live_object(struct memory_cluster *cluster, struct object *live,
                              struct error *error)
{
    struct object *filed = memory_cluster_object(cluster, live->kind, live->name);
    if (filed == NULL) {
        memory_cluster_put_object(cluster, live);
        return true;
    }
    if (!plan_check_update(live, filed, error)) {
        return false;
    }
    object_retain(filed);
    memory_cluster_put_object(cluster, live);
    memory_cluster_apply_object(cluster, filed);
    object_release(filed);
    return true;
}

static void merge_live_node(struct live_reading *reading, const struct node *live)
{
    if (memory_cluster_node(reading->cluster, live->name) == NULL) {
        memory_cluster_put_node(reading->cluster, live);
    }
    if (++reading->nodes % PROGRESS_EVERY_NODES == 0) {
        progress_show("Reading the cluster: %zu nodes", reading->nodes);
    }
}

static void finish(struct live_reading *reading, enum kind kind)
{
    reading->done[kind] = true;
    reading->kinds_left--;
}

/* As in the operator, trouble with a kind that no taint depends on does not stop the rest. */
static bool give_up(struct live_reading *reading, enum kind kind, const char *cause)
{
    if (kind_names(kind)->required) {
        return error_set(reading->error, "reading %s: %s", kind_names(kind)->plural, cause);
    }
    reading->omissions[kind] = arena_string(&reading->arena, cause);
    finish(reading, kind);
    return true;
}

static bool take(struct live_reading *reading, const struct input *input)
{
    switch (input->type) {
    case INPUT_UPSERT_NODE:
        merge_live_node(reading, input->node);
        return true;
    case INPUT_UPSERT_OBJECT:
        return merge_live_object(reading->cluster, input->object, reading->error);
    case INPUT_WATCH_LOST:
        return give_up(reading, input->kind, input->message);
    case INPUT_SYNC_END:
    case INPUT_KIND_ABSENT: /* A policy can be previewed before anything is installed. */
        reading->listed[input->kind] = input->type == INPUT_SYNC_END;
        finish(reading, input->kind);
        return true;
    default:
        return true;
    }
}

static void accept_input(void *context, const struct input *input)
{
    struct live_reading *reading = context;
    if (!reading->failed && !reading->done[input->kind]) {
        reading->failed =
            !take(reading, input) ||
            !plan_check_count(input->kind, memory_cluster_count(reading->cluster, input->kind),
                              reading->error);
    }
}

static void begin(struct live_reading *reading, struct cluster_port port, enum kind kind)
{
    reading->kinds_left++;
    port.sync(port.self, kind);
}

static void await_all(struct live_reading *reading, struct cluster_port port)
{
    while (!reading->failed && reading->kinds_left > 0) {
        port.wait(port.self, TIME_NEVER, (struct input_sink){reading, accept_input});
    }
}

bool plan_live_read(struct kube_client *client, struct memory_cluster *cluster, bool *lacks_configs,
                    struct error *error)
{
    struct live_reading reading = {.cluster = cluster, .error = error};
    struct kube_cluster *live = kube_cluster_new(client, "plan");
    struct cluster_port port = kube_cluster_port(live);
    progress_show("Reading the cluster");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!kind_names(kind)->lazy) {
            begin(&reading, port, kind);
        }
    }
    await_all(&reading, port);
    for (enum kind kind = 0; kind < KIND_COUNT && !reading.failed; kind++) {
        const struct kind_names *names = kind_names(kind);
        if (names->lazy && memory_cluster_count(cluster, names->needed_by) > 0) {
            begin(&reading, port, kind);
        }
    }
    await_all(&reading, port);
    progress_clear();
    kube_cluster_free(live);
    for (enum kind kind = 0; kind < KIND_COUNT && !reading.failed; kind++) {
        if (reading.omissions[kind] != NULL) {
            warning_show("leaving out the cluster's %s: %s", kind_names(kind)->plural,
                         reading.omissions[kind]);
        }
    }
    *lacks_configs = !reading.listed[KIND_CONFIG];
    arena_fini(&reading.arena);
    return !reading.failed;
}
