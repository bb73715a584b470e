#include "cmd/cleanup/cleanup.h"

#include "adapters/memory/discard.h"
#include "adapters/system/clock.h"
#include "adapters/system/signals.h"
#include "cmd/rehearsal.h"
#include "core/model/duration.h"
#include "core/view.h"

/* A request that is worth reporting if it works. */
struct awaited {
    uint64_t id;
    const char *description;
};

/* Follows a loop, real or rehearsed, and notes what comes of its writes. */
struct witness {
    struct cleanup *reporter; /* NULL only counts. */
    size_t changes;
    struct arena arena;
    struct {
        struct awaited *items;
        size_t count;
    } requests;
    bool watch_was_lost;          /* Of a kind that there is no doing without. */
    struct error configs_trouble; /* Why NodeConfigs could not be read; "" if they always could. */
    struct error trouble;         /* The latest; "" if there was none. */
};

static void witness_fini(struct witness *witness)
{
    arena_fini(&witness->arena);
}

static void note_change(struct witness *witness, const struct change *change)
{
    witness->changes++;
    if (witness->reporter != NULL) {
        cleanup_report(witness->reporter, "%s %s %s on node %s, for %s/%s",
                       change_action_name(change->action), change_type_name(change->type),
                       change->key, change->node.name, kind_names(change->by.kind)->kind,
                       change->by.name);
    }
}

static void note_reply(struct witness *witness, const struct reply *reply)
{
    if (reply->outcome != OUTCOME_DONE) {
        error_set(&witness->trouble, "%s", reply->message);
        return;
    }
    for (size_t i = 0; i < witness->requests.count; i++) {
        const struct awaited *request = &witness->requests.items[i];
        witness->changes += request->id == reply->id;
        if (request->id == reply->id && witness->reporter != NULL) {
            cleanup_report(witness->reporter, "%s", request->description);
        }
    }
}

static void note_request(struct witness *witness, const struct request *request)
{
    const struct target *target = &request->target;
    struct awaited awaited = {.id = request->id};
    if (request->type == REQUEST_SET_FINALIZERS) {
        awaited.description = arena_format(&witness->arena, "remove the finalizer of %s/%s",
                                           kind_names(target->kind)->kind, target->name);
    } else if (request->type == REQUEST_CALL && verb_writes(request->call.verb)) {
        awaited.description = arena_text(&witness->arena, target->name);
    }
    if (awaited.description != NULL) {
        *ARENA_APPEND(&witness->arena, &witness->requests) = awaited;
    }
}

/* A rehearsal reaches no remediator or Machine, so it abandons each repair that it would undo. */
static void note_event(const struct witness *witness, const struct event *event)
{
    if (witness->reporter != NULL && !witness->reporter->acts &&
        event->regarding.kind == KIND_NODE && text_equal(event->reason, "RepairAbandoned")) {
        cleanup_report(witness->reporter, "undo the repair of node %s", event->regarding.name);
    }
}

static void on_step(void *context, const struct input *input, struct instant now,
                    struct effects effects)
{
    (void)now;
    struct witness *witness = context;
    if (input->type == INPUT_REPLY) {
        note_reply(witness, input->reply);
    } else if (input->type == INPUT_WATCH_LOST) {
        witness->watch_was_lost |= !kind_names(input->kind)->optional;
        error_set(&witness->trouble, "reading %s: %s", kind_names(input->kind)->plural,
                  input->message);
        if (input->kind == KIND_CONFIG) {
            witness->configs_trouble = witness->trouble;
        }
    }
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        if (effect->type == EFFECT_CHANGED) {
            note_change(witness, &effect->change);
        } else if (effect->type == EFFECT_REQUEST) {
            note_request(witness, &effect->request);
        } else if (effect->type == EFFECT_EVENT) {
            note_event(witness, &effect->event);
        }
    }
}

static bool sees_configs(const struct engine *engine)
{
    return view_kind_is_synced(engine, KIND_CONFIG);
}

/* How many changes are still to be made to the cluster as `engine` knows it. */
static size_t rehearse(const struct engine *engine, struct cleanup *reporter)
{
    bool knows_configs = sees_configs(engine);
    struct rehearsal rehearsal;
    rehearsal_init(&rehearsal, system_now().wall_ms);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        size_t count = kind != KIND_CONFIG || knows_configs ? view_count(engine, kind) : 0;
        for (size_t i = 0; i < count; i++) {
            if (kind == KIND_NODE) {
                memory_cluster_put_node(rehearsal.cluster, view_node(engine, i));
            } else {
                /* Only its count of references changes. */
                memory_cluster_put_object(rehearsal.cluster,
                                          (struct object *)view_object(engine, kind, i));
            }
        }
    }
    CLEANUP(witness_fini) struct witness witness = {.reporter = reporter};
    struct engine_options options = {
        .node_writes_max = KUBE_NODE_WRITES_MAX,
        .undo_all = true,
        .abandon = true,
        .configs_incomplete = !knows_configs,
    };
    rehearsal_start(&rehearsal, &options);
    loop_observe(rehearsal.loop, (struct loop_observer){&witness, on_step});
    rehearsal_settle(&rehearsal);
    rehearsal_fini(&rehearsal);
    return witness.changes;
}

/* A rehearsal cannot see what a repair has left outside the nodes, so the engine is asked too. */
static bool is_finished(const struct engine *engine)
{
    return engine_is_synced(engine) && engine_is_settled(engine) && view_backlog(engine) == 0 &&
           !view_repairs_are_open(engine) && rehearse(engine, NULL) == 0;
}

static bool turn_until(bool (*reached)(const struct engine *), struct loop *loop,
                       const struct witness *witness, int64_t timeout_ms, struct error *error)
{
    int64_t until_ms = system_now().monotonic_ms + timeout_ms;
    bool was_synced = false;
    do {
        if (system_stop_requested()) {
            return error_set(error, "interrupted; run it again to finish");
        }
        /* Trouble from the start is a wrong address or a missing right, and will not pass. */
        if (witness->watch_was_lost && !was_synced) {
            return error_set(error, "%s", witness->trouble.message);
        }
        if (system_now().monotonic_ms >= until_ms) {
            const char *cause = witness->trouble.message;
            return error_set(error, "not finished after %s%s%s", duration_format(timeout_ms).text,
                             cause[0] != '\0' ? ": " : "", cause);
        }
        loop_turn(loop, until_ms);
        was_synced = was_synced || engine_is_synced(loop_engine(loop));
    } while (!reached(loop_engine(loop)) ||
             (!sees_configs(loop_engine(loop)) && witness->configs_trouble.message[0] == '\0'));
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
        .handover_ms = REQUEST_TIMEOUT_MS, /* The operator may have been killed a moment ago. */
        .undo_all = true,
        .abandon = cleanup->abandons,
    };
    struct loop_ports ports = cleanup->connection.ports;
    if (!cleanup->acts) {
        ports.cluster.send = send_nothing;
        ports.events = discard_events_port();
    }
    CLEANUP(witness_fini) struct witness witness = {.reporter = cleanup};
    struct loop *loop = loop_new(&options, NULL, ports);
    loop_observe(loop, (struct loop_observer){&witness, on_step});

    bool finished = turn_until(cleanup->acts ? is_finished : engine_is_synced, loop, &witness,
                               cleanup->timeout_ms, error);
    if (cleanup->acts) {
        connection_wind_down(&cleanup->connection, loop);
    } else if (finished) {
        (void)rehearse(loop_engine(loop), cleanup);
    }
    if (finished && !sees_configs(loop_engine(loop))) {
        finished = error_set(error, "all but the NodeConfigs is covered: %s",
                             witness.configs_trouble.message);
    }
    loop_free(loop);
    return finished;
}
