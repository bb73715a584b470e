/* Drives a bare engine, with the test playing the API server one input at a time. Policies watch
 * the condition "Sick", taint with their own name as the key, and have no debounce. */
#pragma once

#include "core/view.h"

enum {
    ENGINE_FIXTURE_PATCHES_MAX = 16
};

/* A node patch that the engine has sent. */
struct patch {
    uint64_t id;
    char node[32];
    char resource_version[24];
    char taints[128]; /* The keys, each followed by a space; "-" if it leaves them alone. */
    bool settles;
};

struct engine_fixture {
    struct engine *engine;
    struct instant now;
    unsigned versions;
    const char *key; /* If set, policies are shown with this key in place of their name. */
    bool paused;     /* Policies are shown paused. */
    bool drains;     /* Policies are shown with a drain, an hour after the taint. */
    /* The requests of the last engine_fixture_tick(). */
    struct patch patches[ENGINE_FIXTURE_PATCHES_MAX];
    size_t patch_count;
    size_t finalizer_writes;
    /* Since the beginning. */
    size_t syncs;
    size_t events;
    char warning[128]; /* Of the last one logged: its first three fields, as "key=value ". */
};

/* Leading, with every cache synced and empty. */
void engine_fixture_begin(struct engine_fixture *fixture, int64_t handover_ms);
void engine_fixture_end(struct engine_fixture *fixture);

void engine_fixture_feed(struct engine_fixture *fixture, struct input input);
void engine_fixture_sync(struct engine_fixture *fixture, enum kind kind);

/* Shows a new version of a node. `taint` is a key or NULL. */
void engine_fixture_node(struct engine_fixture *fixture, const char *name, bool sick,
                         const char *taint);

/* Shows a policy that has its finalizer. */
void engine_fixture_policy(struct engine_fixture *fixture, const char *name, int64_t max_percent,
                           bool deleting);
void engine_fixture_budget(struct engine_fixture *fixture, const char *nodes);

/* Lets time pass and ticks. Returns how many node patches were sent. */
size_t engine_fixture_tick(struct engine_fixture *fixture, int64_t after_ms);
void engine_fixture_reply(struct engine_fixture *fixture, uint64_t id, enum outcome outcome);
