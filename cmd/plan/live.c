#include "cmd/plan/live.h"

#include "adapters/kube/cluster.h"
#include "cmd/cli/printer.h"
#include "core/preview/plan.h"

enum {
    PROGRESS_EVERY_NODES = 100
};

struct live_reading {
    struct memory_cluster *cluster;
    bool awaited[KIND_COUNT];
    size_t awaited_count;
    bool *incomplete;
    struct error omissions[KIND_COUNT]; /* Why a kind is left out, or "". */
    size_t nodes;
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

/* As in the operator, trouble with a kind that no taint depends on does not stop the rest. */
static bool end_kind(struct live_reading *reading, const struct input *input)
{
    const struct kind_names *names = kind_names(input->kind);
    reading->awaited[input->kind] = false;
    reading->awaited_count--;
    reading->incomplete[input->kind] = input->type != INPUT_SYNC_END;
    if (input->type != INPUT_WATCH_LOST) {
        return true;
    }
    error_set(&reading->omissions[input->kind], "%s: %s", names->plural, input->message);
    return !names->required ||
           error_set(reading->error, "reading %s: %s", names->plural, input->message);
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
    case INPUT_SYNC_END:
    case INPUT_KIND_ABSENT: /* A policy can be previewed before anything is installed. */
        return end_kind(reading, input);
    default:
        return true;
    }
}

static void accept_input(void *context, const struct input *input)
{
    struct live_reading *reading = context;
    if (!reading->failed && reading->awaited[input->kind]) {
        reading->failed =
            !take(reading, input) ||
            !plan_check_count(input->kind, memory_cluster_count(reading->cluster, input->kind),
                              reading->error);
    }
}

/* Reads either the kinds that are always needed, or the lazy ones that those have shown a need for.
 */
static bool read_kinds(struct live_reading *reading, struct cluster_port port, bool lazy)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind_names *names = kind_names(kind);
        if (names->lazy == lazy &&
            (!lazy || memory_cluster_count(reading->cluster, names->needed_by) > 0)) {
            reading->awaited[kind] = true;
            reading->awaited_count++;
            port.sync(port.self, kind, false);
        }
    }
    while (!reading->failed && reading->awaited_count > 0) {
        port.wait(port.self, TIME_NEVER, (struct input_sink){reading, accept_input});
    }
    return !reading->failed;
}

static void warn_of_unreadable(enum kind kind, const char *name, const char *cause)
{
    progress_clear();
    warning_show("leaving out %s/%s: %s", kind_names(kind)->kind, name, cause);
}

bool plan_live_read(struct kube_client *client, struct memory_cluster *cluster,
                    bool incomplete[KIND_COUNT], struct error *error)
{
    struct live_reading reading = {.cluster = cluster, .incomplete = incomplete, .error = error};
    kube_client_on_unreadable(client, warn_of_unreadable);
    struct kube_cluster *live = kube_cluster_new(client, "plan");
    struct cluster_port port = kube_cluster_port(live);
    progress_show("Reading the cluster");
    bool read = read_kinds(&reading, port, false) && read_kinds(&reading, port, true);
    progress_clear();
    kube_cluster_free(live);
    for (enum kind kind = 0; read && kind < KIND_COUNT; kind++) {
        if (reading.omissions[kind].message[0] != '\0') {
            warning_show("leaving out the cluster's %s", reading.omissions[kind].message);
        }
    }
    return read;
}
