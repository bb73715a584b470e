#include "cmd/plan/input.h"

#include "adapters/kube/installation.h"
#include "adapters/memory/discard.h"
#include "adapters/system/clock.h"
#include "cmd/cli/printer.h"
#include "cmd/plan/live.h"
#include "core/base/limits.h"
#include "core/model/timestamp.h"

#define AT(member) .offset = offsetof(struct plan_flags, member)

const struct flag PLAN_INPUT_FLAGS[] = {
    {"filename", "f", FLAG_LIST, AT(files), .placeholder = "FILE",
     .help = "YAML or JSON: a file, a folder, or - for standard input. May be repeated."},
    {"live", NULL, FLAG_BOOL, AT(live), .help = "Read the cluster, and lay the files over it."},
    {"now", NULL, FLAG_STRING, AT(now), .placeholder = "TIME",
     .help = "Judge at this RFC 3339 time instead of the present."},
    {0},
};

struct loading {
    struct plan_input *input;
    bool live;
    size_t objects; /* Of the current -f. */
};

static bool accept_object(const struct loading *loading, struct object *object, struct error *error)
{
    struct memory_cluster *cluster = loading->input->simulation.cluster;
    const struct object *earlier = memory_cluster_object(cluster, object->kind, object->name);
    if (earlier != NULL && !plan_check_update(earlier, object, error)) {
        return false;
    }
    struct map *filed = &loading->input->filed[object->kind];
    if (map_get(filed, object->name) == NULL) {
        map_add(filed, arena_string(&loading->input->arena, object->name), filed);
    }
    struct object *applied = object_revise(object);
    if (loading->live) { /* Even from a dump, the object is new to this cluster. */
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
    struct loading *loading = context;
    loading->objects++;
    struct plan_input *input = loading->input;
    if (manifest->node != NULL) {
        memory_cluster_put_node(input->simulation.cluster, manifest->node);
        return taints_check_unique(manifest->node->taints, error) &&
               plan_check_count(KIND_NODE,
                                memory_cluster_count(input->simulation.cluster, KIND_NODE), error);
    }
    if (manifest->object != NULL) {
        enum kind kind = manifest->object->kind;
        return accept_object(loading, manifest->object, error) &&
               plan_check_count(kind, memory_cluster_count(input->simulation.cluster, kind), error);
    }
    pod_manifests_accept(&input->pod_manifests, manifest);
    return workloads_accept(&input->workloads, manifest, error);
}

static bool parse_now(const char *flag, int64_t *now_ms, struct error *error)
{
    if (!timestamp_parse(flag, now_ms, error)) {
        return error_wrap(error, "--now");
    }
    return *now_ms != TIME_UNSET || error_set(error, "--now: the zero time is no time");
}

static void warn_of_omission(enum kind kind, const char *name, const char *cause)
{
    progress_clear();
    warning_show("leaving out %s/%s: %s", kind_names(kind)->kind, name, cause);
}

static bool load(struct plan_input *input, const struct plan_flags *flags, struct error *error)
{
    /* The files first, so that a mistake in them shows before a large cluster has loaded. */
    for (size_t i = 0; i < flags->files.count; i++) {
        struct loading loading = {input, flags->live, 0};
        if (!manifest_read(flags->files.items[i], (struct manifest_sink){&loading, accept_manifest},
                           error)) {
            return false;
        }
        if (loading.objects == 0) { /* As a failed `kubectl get` leaves it. */
            warning_show("-f %s holds no objects", flags->files.items[i]);
        }
    }
    if (!flags->live) {
        if (flags->cluster.kubeconfig != NULL || flags->cluster.context != NULL) {
            warning_show("without --live only the files are read, and no cluster");
        }
        return true;
    }
    input->client =
        kube_client_new(flags->cluster, discard_log_port(), (struct metrics_port){0}, error);
    if (input->client == NULL) {
        return false;
    }
    kube_client_on_unreadable(input->client, warn_of_omission);
    return plan_live_read(input->client, input->simulation.cluster,
                          &input->options.configs_incomplete, error);
}

/* Called after reading, or what changed during a long read would seem to lie in the future. Whole
 * seconds, as the times of conditions are. */
static int64_t present_ms(void)
{
    return system_now().wall_ms / SECOND_MS * SECOND_MS;
}

bool plan_input_init(struct plan_input *input, const struct plan_flags *flags, struct error *error)
{
    *input = (struct plan_input){
        .options = {.node_writes_max = LIMIT_NODES, .configs_incomplete = true}};
    simulation_init(&input->simulation, 0);
    if ((flags->now != NULL && !parse_now(flags->now, &input->now_ms, error)) ||
        !load(input, flags, error)) {
        return false;
    }
    if (flags->now == NULL) {
        input->now_ms = present_ms();
    }
    input->simulation.clock.now.wall_ms = input->now_ms;
    return true;
}

bool plan_input_init_live(struct plan_input *input, struct kube_source cluster, struct error *error)
{
    return plan_input_init(input, &(struct plan_flags){.live = true, .cluster = cluster}, error);
}

void plan_input_fini(struct plan_input *input)
{
    if (input->client != NULL) {
        kube_client_free(input->client);
    }
    simulation_fini(&input->simulation);
    workloads_fini(&input->workloads);
    pod_manifests_fini(&input->pod_manifests);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&input->filed[kind]);
    }
    arena_fini(&input->arena);
}

bool plan_input_reload(struct plan_input *input, struct error *error)
{
    simulation_fini(&input->simulation);
    simulation_init(&input->simulation, 0);
    bool read = plan_live_read(input->client, input->simulation.cluster,
                               &input->options.configs_incomplete, error);
    input->simulation.clock.now.wall_ms = input->now_ms = present_ms();
    return read;
}

struct observer {
    struct engine *engine;
    struct instant now;
};

static void show_input(void *context, const struct input *input)
{
    const struct observer *observer = context;
    (void)engine_handle(observer->engine, input, observer->now);
}

struct engine *plan_input_observe(const struct plan_input *input)
{
    struct observer observer = {engine_new(&input->options), {.wall_ms = input->now_ms}};
    /* Nodes last, since the configs decide which of their annotations the engine keeps. */
    for (enum kind kind = KIND_COUNT; kind-- > 0;) {
        memory_cluster_list(input->simulation.cluster, kind,
                            (struct input_sink){&observer, show_input});
    }
    do {
        show_input(&observer, &(struct input){.type = INPUT_TICK});
    } while (engine_deadline_ms(observer.engine, observer.now) <= observer.now.monotonic_ms);
    return observer.engine;
}

struct leader plan_input_leader(const struct plan_input *input, struct arena *arena)
{
    struct leases leases;
    bool forbidden = false;
    struct error error = {"you lack the right to get leases in the operator's namespace"};
    if (input->client == NULL) {
        return (struct leader){LEADER_UNKNOWN, "", "no cluster was read"};
    }
    if (!installation_find_leases(input->client, ELECTION_LEASE_NAME, arena, &leases, &forbidden,
                                  &error) ||
        forbidden) {
        return (struct leader){LEADER_UNKNOWN, "",
                               arena_format(arena, "the leader is not known: %s", error.message)};
    }
    return leader_of(leases, system_now().wall_ms, arena);
}

struct draft {
    struct plan *plan;
    struct arena *arena;
};

static void note_step(void *context, const struct input *input, struct instant now,
                      struct effects effects)
{
    (void)input, (void)now;
    const struct draft *draft = context;
    plan_note_effects(draft->plan, effects, draft->arena);
}

void plan_input_simulate(struct plan_input *input, struct plan *plan)
{
    *plan = (struct plan){.now_ms = input->now_ms};
    struct draft *draft = ARENA_NEW(&input->arena, struct draft, 1);
    *draft = (struct draft){plan, &input->arena};
    struct simulation *simulation = &input->simulation;
    simulation_start(simulation, &input->options);
    loop_observe(simulation->loop, (struct loop_observer){draft, note_step});
    simulation_settle(simulation);
    plan_conclude(plan, loop_engine(simulation->loop), &input->arena);
}

void plan_input_assess_pods(struct plan_input *input, struct plan *plan)
{
    struct error error;
    if (!workloads_assess(&input->workloads, input->client, plan, &error)) {
        warning_show("%s", error.message);
    }
}
