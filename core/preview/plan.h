/* A plan: what the operator would do at one moment, and how things would stand afterwards. */
#pragma once

#include "core/model/explanation.h"
#include "core/model/object.h"
#include "core/preview/drain.h"
#include "core/preview/eviction.h"
#include "core/preview/placement.h"

struct plan_object {
    struct reference reference;
    struct status status;
    struct {
        struct pair *items;
        size_t count;
    } warnings; /* The reason and message of each condition that someone must look into. */
    bool invalid;
    bool no_signal; /* One of the warnings is that no node reports to the policy. */
};

struct plan {
    int64_t now_ms;
    size_t node_count;
    struct changes changes;
    struct waits waits;
    struct {
        struct plan_object *items;
        size_t count;
    } objects; /* By kind, then by name. */

    /* Without pods to look at, no eviction must not read as none; and so for their budgets. */
    bool knows_pods;
    bool knows_disruption_budgets;
    struct evictions evictions;
    struct pdb_violations pdb_violations;
    struct drain_previews drains;

    struct placement_previews placements; /* In the order of the files. */
};

struct engine;

/* Copies the changes among one step's effects. */
void plan_note_effects(struct plan *plan, struct effects effects, struct arena *arena);

/* Once the engine has nothing left to do: puts the changes in order of node, and adds the waits,
 * the drains and the statuses, which borrow from the engine. */
void plan_conclude(struct plan *plan, const struct engine *engine, struct arena *arena);

/* Before anything is changed, a budget with one free slot has room for every due node, and a
 * full one has none although a node is about to leave it. This corrects what was said of `node`
 * then, where its wait for room is not the same `after` the changes as `before`. */
void plan_amend_explanations(struct explanations explanations, const char *node,
                             struct waits before, struct waits after, struct arena *arena);

/* Fails if the API server would refuse to apply `next` over `current`. */
MUST_USE bool plan_check_update(const struct object *current, const struct object *next,
                                struct error *error);

/* Fails if the operator would not take this many of a kind. */
MUST_USE bool plan_check_count(enum kind kind, size_t count, struct error *error);
