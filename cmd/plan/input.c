#include "cmd/plan/input.h"

#include "adapters/codec/preview/placement_preview.h"
#include "adapters/kube/installation.h"
#include "adapters/memory/discard.h"
#include "adapters/system/clock.h"
#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"
#include "cmd/plan/live.h"
#include "core/base/limits.h"
#include "core/model/timestamp.h"
#include "core/view.h"

#define AT(member) .offset = offsetof(struct plan_flags, member)

const struct flag PLAN_INPUT_FLAGS[] = {
    {"filename", "f", FLAG_LIST, AT(files), .placeholder = "FILE",
     .help = "YAML or JSON: a file, a folder, or - for standard input. May be repeated."},
    {"live", NULL, FLAG_BOOL, AT(live), .help = "Read the cluster, and lay the files over it."},
    {"now", NULL, FLAG_STRING, AT(now), .placeholder = "TIME",
     .help = "Judge at this RFC 3339 time instead of the present."},
    {0},
};

static bool accept_object(struct plan_input *input, struct object *object, struct error *error)
{
    struct memory_cluster *cluster = input->simulation.cluster;
    const struct object *earlier = memory_cluster_object(cluster, object->kind, object->name);
    if (earlier != NULL && !plan_check_update(earlier, object, error)) {
        return false;
    }
    struct map *filed = &input->filed[object->kind];
    if (map_get(filed, object->name) == NULL) {
        map_add(filed, arena_string(&input->arena, object->name), filed);
    }
    struct object *applied = object_revise(object);
    if (input->live) { /* Even from a dump, the object is new to this cluster. */
        applied->uid = "";
        applied->generation = 0;
        applied->created_ms = TIME_UNSET;
        applied->deleting = false;
        applied->status = (struct status){0};
    }
    memory_cluster_apply_object(cluster, applied);
    object_release(applied);
    return true;
}

static bool accept_manifest(void *context, const struct manifest *manifest, struct error *error)
{
    struct plan_input *input = context;
    struct memory_cluster *cluster = input->simulation.cluster;
    input->manifests++;
    if (manifest->node != NULL) {
        memory_cluster_put_node(cluster, manifest->node);
        return taints_check_unique(manifest->node->taints, error) &&
               plan_check_count(KIND_NODE, memory_cluster_count(cluster, KIND_NODE), error);
    }
    if (manifest->object != NULL) {
        enum kind kind = manifest->object->kind;
        return accept_object(input, manifest->object, error) &&
               plan_check_count(kind, memory_cluster_count(cluster, kind), error);
    }
    if (!placement_previews_read(&input->placements, manifest, &input->arena, error) &&
        input->placement_problem == NULL) {
        input->placement_problem = arena_format(&input->arena, "%s:%zu: %s", manifest->file,
                                                manifest->line, error->message);
    }
    return workloads_accept(&input->workloads, manifest, error);
}

static bool parse_now(const char *flag, int64_t *now_ms, struct error *error)
{
    if (!timestamp_parse(flag, now_ms, error)) {
        return error_wrap(error, "--now");
    }
    return *now_ms != TIME_UNSET || error_set(error, "--now: the zero time is no time");
}

static bool read_files(struct plan_input *input, struct string_list files, struct error *error)
{
    for (size_t i = 0; i < files.count; i++) {
        size_t before = input->manifests;
        if (!manifest_read(files.items[i], (struct manifest_sink){input, accept_manifest}, error)) {
            return false;
        }
        if (input->manifests == before) { /* As a failed `kubectl get` leaves it. */
            warning_show("-f %s holds no objects", files.items[i]);
        }
    }
    return true;
}

static bool read_cluster(struct plan_input *input, const struct plan_flags *flags,
                         struct error *error)
{
    if (!flags->live) {
        if (flags->cluster.kubeconfig != NULL || flags->cluster.context != NULL) {
            warning_show("without --live only the files are read, and no cluster");
        }
        return true;
    }
    if (input->client == NULL) {
        input->client = input->own_client =
            kube_client_new(flags->cluster, discard_log_port(), (struct metrics_port){0}, error);
    }
    return input->client != NULL && plan_live_read(input->client, input->simulation.cluster,
                                                   input->options.incomplete, error);
}

static bool load(struct plan_input *input, const struct plan_flags *flags, struct error *error)
{
    input->live = flags->live;
    input->options = (struct engine_options){.node_writes_max = LIMIT_NODES};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        input->options.incomplete[kind] = true; /* Files may hold only some. */
    }
    simulation_init(&input->simulation, 0);
    /* The files first, so that a mistake in them shows before a large cluster has loaded. */
    if ((flags->now != NULL && !parse_now(flags->now, &input->now_ms, error)) ||
        !read_files(input, flags->files, error) || !read_cluster(input, flags, error)) {
        return false;
    }
    /* Only now, or what changed during a long read would seem to lie in the future. In whole
     * seconds, as the times of conditions are. */
    if (flags->now == NULL) {
        input->now_ms = system_now().wall_ms / SECOND_MS * SECOND_MS;
    }
    input->simulation.clock.now.wall_ms = input->now_ms;
    return true;
}

bool plan_input_init(struct plan_input *input, const struct plan_flags *flags, struct error *error)
{
    *input = (struct plan_input){0};
    return load(input, flags, error);
}

bool plan_input_init_live(struct plan_input *input, struct kube_client *client, struct error *error)
{
    *input = (struct plan_input){.client = client};
    return load(input, &(struct plan_flags){.live = true}, error);
}

void plan_input_fini(struct plan_input *input)
{
    engine_free(input->observer);
    simulation_fini(&input->simulation);
    kube_client_free(input->own_client);
    workloads_fini(&input->workloads);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&input->filed[kind]);
    }
    arena_fini(&input->arena);
}

const struct node *plan_input_node(const struct plan_input *input, const char *operand,
                                   struct error *error)
{
    const char *name = operand_node_name(operand);
    const struct node *node = memory_cluster_node(input->simulation.cluster, name);
    if (node == NULL) {
        error_set(error, "there is no node \"%s\" in %s", name,
                  input->live ? "the cluster" : "the files (--live adds the cluster's nodes)");
    }
    return node;
}

struct leader plan_input_leader(struct plan_input *input)
{
    struct leases leases;
    bool forbidden = false;
    struct error error;
    if (!input->live) {
        return (struct leader){LEADER_UNKNOWN, "", "no cluster was read"};
    }
    if (!installation_find_leases(input->client, &input->arena, &leases, &forbidden, &error)) {
        return (struct leader){
            LEADER_UNKNOWN, "",
            arena_format(&input->arena, "the leader is not known: %s", error.message)};
    }
    if (forbidden) {
        return (struct leader){LEADER_UNKNOWN, "",
                               "the leader is not known: you lack the right to get leases in the "
                               "operator's namespace"};
    }
    return leader_of(leases, system_now().wall_ms, &input->arena);
}

static void show_observer(void *context, const struct input *shown)
{
    const struct plan_input *input = context;
    (void)engine_handle(input->observer, shown, (struct instant){.wall_ms = input->now_ms});
}

struct overview plan_input_overview(struct plan_input *input)
{
    input->observer = engine_new(&input->options);
    /* Nodes last, since the configs decide which of their annotations the engine keeps. */
    for (enum kind kind = KIND_COUNT; kind-- > 0;) {
        memory_cluster_list(input->simulation.cluster, kind,
                            (struct input_sink){input, show_observer});
    }
    do {
        show_observer(input, &(struct input){.type = INPUT_TICK});
    } while (engine_deadline_ms(input->observer, (struct instant){.wall_ms = input->now_ms}) <= 0);
    return overview_of(input->observer, plan_input_leader(input), input->now_ms, &input->arena);
}

static void note_step(void *context, const struct input *handled, struct instant now,
                      struct effects effects)
{
    (void)handled, (void)now;
    struct plan_input *input = context;
    plan_note_effects(&input->plan, effects, &input->arena);
}

struct plan plan_input_simulate(struct plan_input *input)
{
    input->plan.now_ms = input->now_ms;
    struct simulation *simulation = &input->simulation;
    simulation_start(simulation, &input->options);
    loop_observe(simulation->loop, (struct loop_observer){input, note_step});
    simulation_settle(simulation);
    plan_conclude(&input->plan, loop_engine(simulation->loop), &input->arena);
    return input->plan;
}

void plan_input_assess_pods(struct plan_input *input, struct plan *plan)
{
    struct error error;
    if (!workloads_assess(&input->workloads, input->client, plan, &error)) {
        warning_show("%s", error.message);
    }
}

bool plan_input_place_pods(struct plan_input *input, const char *default_namespace,
                           struct plan *plan, struct error *error)
{
    struct engine *engine = loop_engine(input->simulation.loop);
    if (view_count(engine, KIND_PLACEMENT) == 0) {
        return true;
    }
    if (input->placement_problem != NULL) {
        return error_set(error, "%s", input->placement_problem);
    }
    struct snapshot *snapshot = view_snapshot(engine);
    placement_previews_decide(input->placements, snapshot, default_namespace, &input->arena);
    snapshot_free(snapshot);
    plan->placements = input->placements;
    return true;
}
