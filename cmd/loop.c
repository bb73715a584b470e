#include "cmd/loop.h"

#include "core/base/memory.h"
#include "core/history/history.h"
#include "core/lifecycle/publisher.h"
#include "core/shutdown.h"

enum {
    OBSERVERS_MAX = 8
};

struct loop {
    struct loop_ports ports;
    struct engine *engine;
    struct election *election; /* These three may be NULL. */
    struct history *history;
    struct lifecycle_publisher *conditions;
    struct loop_observer observers[OBSERVERS_MAX];
    size_t observer_count;

    bool started;
    struct shutdown shutdown;
    int64_t lead_until_ms; /* As the engine was last told. */
    bool lead_told;
    bool was_leader;
};

struct loop *loop_new(const struct engine_options *engine, const struct election_options *election,
                      struct loop_ports ports)
{
    struct loop *loop = memory_new(sizeof *loop);
    loop->ports = ports;
    loop->engine = engine_new(engine);
    loop->election = election != NULL ? election_new(election) : NULL;
    loop->shutdown.until_ms = TIME_NEVER;
    loop->lead_until_ms = INT64_MIN;
    return loop;
}

void loop_free(struct loop *loop)
{
    if (loop != NULL) {
        history_free(loop->history);
        lifecycle_publisher_free(loop->conditions);
        election_free(loop->election);
        engine_free(loop->engine);
        free(loop);
    }
}

void loop_keep_history(struct loop *loop)
{
    assert(!loop->started && loop->history == NULL);
    loop->history = history_new(loop->engine);
}

void loop_publish_conditions(struct loop *loop)
{
    assert(!loop->started && loop->conditions == NULL);
    loop->conditions = lifecycle_publisher_new();
}

bool loop_has_published_conditions(const struct loop *loop)
{
    return loop->conditions == NULL || lifecycle_publisher_is_idle(loop->conditions);
}

void loop_observe(struct loop *loop, struct loop_observer observer)
{
    assert(!loop->started && loop->observer_count < OBSERVERS_MAX);
    loop->observers[loop->observer_count++] = observer;
}

static struct instant now_of(const struct loop *loop)
{
    return loop->ports.clock.now(loop->ports.clock.self);
}

static void carry_out(struct loop *loop, const struct effect *effect)
{
    const struct loop_ports *ports = &loop->ports;
    switch (effect->type) {
    case EFFECT_REQUEST:
        ports->cluster.send(ports->cluster.self, &effect->request);
        return;
    case EFFECT_SYNC:
        ports->cluster.sync(ports->cluster.self, effect->kind, effect->may_lag);
        return;
    case EFFECT_EVENT:
        ports->events.emit(ports->events.self, &effect->event);
        return;
    case EFFECT_LOG:
        ports->log.write(ports->log.self, &effect->log_entry);
        return;
    default:
        return; /* The rest are for the observers. */
    }
}

static void carry_out_all(struct loop *loop, struct effects effects)
{
    for (size_t i = 0; i < effects.count; i++) {
        carry_out(loop, &effects.items[i]);
    }
}

static void step(struct loop *loop, const struct input *input)
{
    struct instant now = now_of(loop);
    struct effects effects = engine_handle(loop->engine, input, now);
    for (size_t i = 0; i < loop->observer_count; i++) {
        loop->observers[i].stepped(loop->observers[i].context, input, now, effects);
    }
    if (loop->history != NULL) {
        history_observe(loop->history, input, now, effects);
    }
    if (loop->conditions != NULL) {
        lifecycle_publisher_observe(loop->conditions, input, now);
    }
    carry_out_all(loop, effects);
}

static void forward_lead(struct loop *loop)
{
    /* The engine's first step lists everything, and so does gaining the lead. One will do. */
    if (loop->election != NULL && election_is_opening(loop->election)) {
        return;
    }
    int64_t until_ms = loop->election != NULL ? election_lead_until_ms(loop->election) : TIME_NEVER;
    if (until_ms != loop->lead_until_ms || !loop->lead_told) {
        bool first = loop->election != NULL && election_is_first_leader(loop->election);
        loop->lead_told = true;
        loop->lead_until_ms = until_ms;
        step(loop,
             &(struct input){.type = INPUT_LEAD, .lead_until_ms = until_ms, .first_leader = first});
    }
    if (loop->election != NULL && loop_is_leader(loop) != loop->was_leader) {
        loop->was_leader = !loop->was_leader;
        LOG(loop->ports.log, LOG_INFO, loop->was_leader ? "became the leader" : "stopped leading",
            {"lease", ELECTION_LEASE_NAME});
    }
}

static void on_lease_reply(struct loop *loop, const struct reply *reply)
{
    bool routine = reply->outcome == OUTCOME_DONE || reply->outcome == OUTCOME_CONFLICT ||
                   (reply->outcome == OUTCOME_GONE && reply->type == REQUEST_GET_LEASE);
    if (!routine) {
        LOG(loop->ports.log, LOG_WARNING, "lease request failed", {"cause", reply->message});
    }
    election_on_reply(loop->election, reply, now_of(loop));
    forward_lead(loop);
}

static void accept_input(void *context, const struct input *input)
{
    struct loop *loop = context;
    if (input->type == INPUT_REPLY &&
        (input->reply->type == REQUEST_GET_LEASE || input->reply->type == REQUEST_PUT_LEASE)) {
        on_lease_reply(loop, input->reply);
    } else if (input->type == INPUT_REPLY && input->reply->type == REQUEST_HISTORY) {
        history_on_reply(loop->history, input->reply, now_of(loop));
    } else if (input->type == INPUT_REPLY && input->reply->type == REQUEST_SET_CONDITIONS) {
        lifecycle_publisher_observe(loop->conditions, input, now_of(loop));
    } else {
        step(loop, input);
    }
}

void loop_turn(struct loop *loop, int64_t deadline_ms)
{
    const struct cluster_port *cluster = &loop->ports.cluster;
    if (!loop->started) {
        forward_lead(loop);
        loop->started = true;
    }
    cluster->wait(cluster->self, min_i64(deadline_ms, loop_deadline_ms(loop)),
                  (struct input_sink){loop, accept_input});

    shutdown_advance(&loop->shutdown, loop->engine, loop->election, now_of(loop));
    forward_lead(loop);
    struct instant now = now_of(loop);
    const struct request *request =
        loop->election != NULL ? election_tick(loop->election, now) : NULL;
    if (request != NULL) {
        cluster->send(cluster->self, request);
    }
    if (engine_deadline_ms(loop->engine, now) <= now.monotonic_ms) {
        step(loop, &(struct input){.type = INPUT_TICK});
    }
    if (loop->history != NULL) {
        carry_out_all(loop, history_tick(loop->history, now_of(loop)));
    }
    if (loop->conditions != NULL) {
        carry_out_all(loop, lifecycle_publisher_tick(loop->conditions, now_of(loop)));
    }
}

int64_t loop_deadline_ms(const struct loop *loop)
{
    struct instant now = now_of(loop);
    if (!loop->started) {
        return now.monotonic_ms;
    }
    int64_t deadline_ms = min_i64(engine_deadline_ms(loop->engine, now), loop->shutdown.until_ms);
    if (loop->election != NULL) {
        deadline_ms = min_i64(deadline_ms, election_deadline_ms(loop->election));
    }
    if (loop->history != NULL) {
        deadline_ms = min_i64(deadline_ms, history_deadline_ms(loop->history, now));
    }
    if (loop->conditions != NULL) {
        deadline_ms = min_i64(deadline_ms, lifecycle_publisher_deadline_ms(loop->conditions, now));
    }
    return max_i64(deadline_ms, now.monotonic_ms);
}

void loop_stop(struct loop *loop)
{
    if (!loop->started) {
        loop->shutdown.phase = SHUTDOWN_DONE;
    } else if (shutdown_begin(&loop->shutdown, now_of(loop))) {
        step(loop, &(struct input){.type = INPUT_SHUTDOWN});
    }
}

bool loop_has_stopped(const struct loop *loop)
{
    return loop->shutdown.phase == SHUTDOWN_DONE;
}

bool loop_is_leader(const struct loop *loop)
{
    return now_of(loop).monotonic_ms < loop->lead_until_ms;
}

struct engine *loop_engine(const struct loop *loop)
{
    return loop->engine;
}
