#include "cmd/cleanup/objects.h"

#include "adapters/memory/discard.h"
#include "adapters/system/clock.h"
#include "adapters/system/signals.h"
#include "cmd/simulation.h"
#include "core/model/duration.h"
#include "core/view.h"

/* A request that is worth reporting if it works. */
struct awaited {
    uint64_t id;
    const char *description;
};

/* Follows a loop, real or simulated, and notes what comes of its writes. */
struct observer {
    struct cleanup *reporter; /* NULL only counts. */
    size_t changes;
    struct arena arena;
    struct {
        struct awaited *items;
        size_t count;
    } requests;
    bool watch_was_lost;             /* Of a required kind. */
    struct error unread[KIND_COUNT]; /* Why a kind could not be read; "" if it always could. */
    struct error problem;            /* The latest; "" if there was none. */
};

static void observer_fini(struct observer *observer)
{
    arena_fini(&observer->arena);
}

static void note_done(struct observer *observer, const char *description)
{
    observer->changes++;
    if (observer->reporter != NULL) {
        cleanup_report(observer->reporter, description);
    }
}

static void note_change(struct observer *observer, const struct change *change)
{
    note_done(observer, arena_format(&observer->arena, "%s %s %s on node %s, for %s/%s",
                                     change_action_name(change->action),
                                     change_type_name(change->type), change->key, change->node.name,
                                     kind_names(change->by.kind)->kind, change->by.name));
}

static void note_reply(struct observer *observer, const struct reply *reply)
{
    if (reply->outcome != OUTCOME_DONE) {
        error_set(&observer->problem, "%s", reply->message);
        return;
    }
    for (size_t i = 0; i < observer->requests.count; i++) {
        if (observer->requests.items[i].id == reply->id) {
            note_done(observer, observer->requests.items[i].description);
        }
    }
}

static void note_request(struct observer *observer, const struct request *request)
{
    const struct target *target = &request->target;
    struct awaited awaited = {.id = request->id};
    if (request->type == REQUEST_SET_FINALIZERS) {
        awaited.description = arena_format(&observer->arena, "remove the finalizer of %s/%s",
                                           kind_names(target->kind)->kind, target->name);
    } else if (request->type == REQUEST_DYNAMIC && verb_writes(request->call.verb)) {
        awaited.description = arena_string(&observer->arena, target->name);
    }
    if (awaited.description != NULL) {
        *ARENA_APPEND(&observer->arena, &observer->requests) = awaited;
    }
}

/* A simulation reaches no remediator or Machine, so it abandons each repair that it would undo. */
static void note_repair(struct observer *observer, const struct repair_progress *repair)
{
    if (observer->reporter != NULL && !observer->reporter->acts &&
        repair->result == RESULT_ABANDONED) {
        note_done(observer,
                  arena_format(&observer->arena, "undo the repair of node %s", repair->node.name));
    }
}

static void on_handled(void *context, const struct input *input, struct instant now,
                       struct effects effects)
{
    (void)now;
    struct observer *observer = context;
    if (input->type == INPUT_REPLY) {
        note_reply(observer, input->reply);
    } else if (input->type == INPUT_WATCH_LOST) {
        observer->watch_was_lost |= kind_names(input->kind)->required;
        error_set(&observer->problem, "reading %s: %s", kind_names(input->kind)->plural,
                  input->message);
        observer->unread[input->kind] = observer->problem;
    }
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED) {
            note_change(observer, &effect->change);
        } else if (effect->type == EFFECT_REQUEST) {
            note_request(observer, &effect->request);
        } else if (effect->type == EFFECT_REPAIR) {
            note_repair(observer, &effect->repair);
        }
    }
}

/* Why one of our kinds is not in view; "" while one is still being read, and NULL if all are. */
static const char *why_unread(const struct engine *engine, const struct observer *observer)
{
    const char *cause = NULL;
    for (enum kind kind = 0; kind < KIND_COUNT && !string_equal(cause, ""); kind++) {
        if (!kind_names(kind)->read_only && !view_kind_is_synced(engine, kind)) {
            cause = observer->unread[kind].message;
        }
    }
    return cause;
}

/* How many changes are still to be made to the cluster as `engine` knows it. */
static size_t simulate_remaining(const struct engine *engine, struct cleanup *reporter)
{
    struct engine_options options = {
        .node_writes_max = KUBE_NODE_WRITES_MAX, .undo_all = true, .abandon = true};
    struct simulation simulation;
    simulation_init(&simulation, system_now().wall_ms);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        options.incomplete[kind] = !view_kind_is_synced(engine, kind);
        for (size_t i = 0; !options.incomplete[kind] && i < view_count(engine, kind); i++) {
            if (kind == KIND_NODE) {
                memory_cluster_put_node(simulation.cluster, view_node(engine, i));
            } else {
                /* Only its count of references changes. */
                memory_cluster_put_object(simulation.cluster,
                                          (struct object *)view_object(engine, kind, i));
            }
        }
    }
    CLEANUP(observer_fini) struct observer observer = {.reporter = reporter};
    simulation_start(&simulation, &options);
    loop_observe(simulation.loop, (struct loop_observer){&observer, on_handled});
    simulation_settle(&simulation);
    simulation_fini(&simulation);
    return observer.changes;
}

/* A simulation cannot see what a repair has left outside the nodes, so the engine is asked too. */
static bool is_finished(const struct engine *engine)
{
    return engine_is_synced(engine) && engine_is_settled(engine) && view_backlog(engine) == 0 &&
           !view_repairs_are_open(engine) && simulate_remaining(engine, NULL) == 0;
}

static bool turn_until(bool (*reached)(const struct engine *), struct loop *loop,
                       const struct observer *observer, int64_t timeout_ms, struct error *error)
{
    int64_t until_ms = system_now().monotonic_ms + timeout_ms;
    bool was_synced = false;
    do {
        if (system_stop_requested()) {
            return error_set(error, "interrupted; run it again to finish");
        }
        /* Trouble from the start is a wrong address or a missing right, and will not pass. */
        if (observer->watch_was_lost && !was_synced) {
            return error_set(error, "%s", observer->problem.message);
        }
        if (system_now().monotonic_ms >= until_ms) {
            const char *cause = observer->problem.message;
            return error_set(error, "not finished after %s%s%s", duration_format(timeout_ms).text,
                             cause[0] != '\0' ? ": " : "", cause);
        }
        loop_turn(loop, until_ms);
        was_synced = was_synced || engine_is_synced(loop_engine(loop));
    } while (!reached(loop_engine(loop)) || !loop_has_published_conditions(loop) ||
             string_equal(why_unread(loop_engine(loop), observer), ""));
    return true;
}

static void send_nothing(void *self, const struct request *request)
{
    (void)self, (void)request;
}

bool cleanup_objects(struct cleanup *cleanup, struct error *error)
{
    struct engine_options options = {
        .seed = system_seed(),
        .node_writes_max = KUBE_NODE_WRITES_MAX,
        .handover_ms = WRITE_TIMEOUT_MAX_MS, /* The operator may have been killed a moment ago. */
        .undo_all = true,
        .abandon = cleanup->abandons,
    };
    struct loop_ports ports = cleanup->connection.ports;
    if (!cleanup->acts) {
        ports.cluster.send = send_nothing;
        ports.events = discard_events_port();
    }
    CLEANUP(observer_fini) struct observer observer = {.reporter = cleanup};
    struct loop *loop = loop_new(&options, NULL, ports);
    loop_observe(loop, (struct loop_observer){&observer, on_handled});
    if (cleanup->acts) {
        loop_publish_conditions(loop);
    }

    bool finished = turn_until(cleanup->acts ? is_finished : engine_is_synced, loop, &observer,
                               cleanup->timeout_ms, error);
    const char *unread = why_unread(loop_engine(loop), &observer);
    if (cleanup->acts) {
        connection_wind_down(&cleanup->connection, loop);
    } else if (finished) {
        (void)simulate_remaining(loop_engine(loop), cleanup);
    }
    loop_free(loop);
    return finished &&
           (unread == NULL || error_set(error, "only what could be read is covered: %s", unread));
}
