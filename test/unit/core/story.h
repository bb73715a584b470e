/* Drives a bare engine, with the test playing the API server one input at a time. Policies watch
 * the condition "Sick", taint with their own name as the key, and have no debounce. */
#pragma once

#include "core/view.h"

enum {
    STORY_PATCHES_MAX = 16
};

/* A node patch that the engine has sent. */
struct patch {
    uint64_t id;
    char node[32];
    char version[24];
    char taints[128]; /* The keys, each followed by a space; "-" if it leaves them alone. */
    bool settles;
};

struct story {
    struct engine *engine;
    struct instant now;
    unsigned versions;
    const char *key; /* If set, policies are shown with this key in place of their name. */
    /* What the last story_tick() asked for. */
    struct patch patches[STORY_PATCHES_MAX];
    size_t patch_count;
    size_t finalizer_writes;
    /* Since the beginning. */
    size_t syncs;
    size_t events;
    char warning[128]; /* Of the last one logged: its first three fields, as "key=value ". */
};

/* Leading, with every cache synced and empty. */
void story_begin(struct story *story, int64_t handover_ms);
void story_end(struct story *story);

void story_feed(struct story *story, struct input input);
void story_sync(struct story *story, enum kind kind);

/* Shows a new version of a node. `taint` is a key or NULL. */
void story_node(struct story *story, const char *name, bool sick, const char *taint);

/* Shows a policy that has its finalizer. */
void story_policy(struct story *story, const char *name, int64_t max_percent, bool deleting);
void story_budget(struct story *story, const char *nodes);

/* Lets time pass and ticks. Returns how many node patches were sent. */
size_t story_tick(struct story *story, int64_t after_ms);
void story_reply(struct story *story, uint64_t id, enum outcome outcome);
