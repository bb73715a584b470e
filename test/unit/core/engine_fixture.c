#include "test/unit/core/engine_fixture.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "core/model/annotations.h"

static void note_patch(struct engine_fixture *fixture, const struct request *request)
{
    cr_assert_lt(fixture->patch_count, ENGINE_FIXTURE_PATCHES_MAX);
    struct patch *patch = &fixture->patches[fixture->patch_count++];
    *patch = (struct patch){.id = request->id, .taints = "-"};
    patch->settles = string_map_get(request->patch.annotations, ANNOTATION_SETTLE) != NULL;
    (void)snprintf(patch->node, sizeof patch->node, "%s", request->target.name);
    (void)snprintf(patch->resource_version, sizeof patch->resource_version, "%s",
                   request->target.resource_version);
    patch->taints[request->patch.sets_taints ? 0 : 1] = '\0';
    for (size_t i = 0; i < request->patch.taints.count; i++) {
        size_t used = strlen(patch->taints);
        (void)snprintf(patch->taints + used, sizeof patch->taints - used, "%s ",
                       request->patch.taints.items[i].key);
    }
}

static void note_warning(struct engine_fixture *fixture, const struct log_entry *log_entry)
{
    fixture->warning[0] = '\0';
    for (size_t i = 0; i < 3 && log_entry->fields[i].key != NULL; i++) {
        size_t used = strlen(fixture->warning);
        (void)snprintf(fixture->warning + used, sizeof fixture->warning - used, "%s=%s ",
                       log_entry->fields[i].key, log_entry->fields[i].value);
    }
}

void engine_fixture_feed(struct engine_fixture *fixture, struct input input)
{
    struct effects effects = engine_handle(fixture->engine, &input, fixture->now);
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        fixture->syncs += effect->type == EFFECT_SYNC;
        fixture->events += effect->type == EFFECT_EVENT && !effect->event.warning;
        if (effect->type == EFFECT_LOG && effect->log_entry.level == LOG_WARNING) {
            note_warning(fixture, &effect->log_entry);
        }
        if (effect->type != EFFECT_REQUEST) {
            continue;
        }
        fixture->finalizer_writes += effect->request.type == REQUEST_SET_FINALIZERS;
        if (effect->request.type == REQUEST_PATCH_NODE) {
            note_patch(fixture, &effect->request);
        }
    }
}

void engine_fixture_sync(struct engine_fixture *fixture, enum kind kind)
{
    engine_fixture_feed(fixture, (struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
    engine_fixture_feed(fixture, (struct input){.type = INPUT_SYNC_END, .kind = kind});
}

void engine_fixture_begin(struct engine_fixture *fixture, int64_t handover_ms)
{
    struct engine_options options = {.node_writes_max = 8, .handover_ms = handover_ms};
    *fixture = (struct engine_fixture){.engine = engine_new(&options), .now = {DAY_MS, 0}};
    engine_fixture_feed(fixture, (struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        engine_fixture_sync(fixture, kind);
    }
    fixture->syncs = 0;
}

void engine_fixture_end(struct engine_fixture *fixture)
{
    engine_free(fixture->engine);
}

void engine_fixture_node(struct engine_fixture *fixture, const char *name, bool sick,
                         const char *taint)
{
    char resource_version[24];
    (void)snprintf(resource_version, sizeof resource_version, "%u", ++fixture->versions);
    struct node_condition condition = {
        .type = "Sick", .transition_ms = 0, .status = sick ? CONDITION_TRUE : CONDITION_FALSE};
    struct taint carried = {taint, "", TAINT_NO_SCHEDULE, TIME_UNSET};
    struct node node = {name,
                        name,
                        resource_version,
                        "",
                        .taints = {&carried, taint != NULL ? 1 : 0},
                        .conditions = {&condition, 1}};
    engine_fixture_feed(fixture, (struct input){.type = INPUT_UPSERT_NODE, .node = &node});
}

static struct object *object_named(struct engine_fixture *fixture, enum kind kind, const char *name)
{
    struct object *object = object_new(kind);
    object->name = object->uid = name;
    object->generation = ++fixture->versions;
    object->resource_version = arena_format(&object->arena, "%u", fixture->versions);
    return object;
}

static void show(struct engine_fixture *fixture, struct object *object)
{
    engine_fixture_feed(fixture,
                        (struct input){INPUT_UPSERT_OBJECT, object->kind, .object = object});
    object_release(object);
}

void engine_fixture_policy(struct engine_fixture *fixture, const char *name, int64_t max_percent,
                           bool deleting)
{
    struct object *object = object_named(fixture, KIND_POLICY, name);
    struct policy *policy = ARENA_NEW(&object->arena, struct policy, 1);
    *policy = (struct policy){
        .condition = {.type = "Sick", .triggers = condition_status_bit(CONDITION_TRUE)},
        .guard = {max_percent, POLICY_ABSENT, ""},
        .paused = fixture->paused,
        .steps.drain = {fixture->drains, HOUR_MS, .timeout_ms = HOUR_MS},
        .taint = {fixture->key != NULL ? fixture->key : name, "", TAINT_NO_SCHEDULE, TIME_UNSET},
    };
    object->spec.policy = policy;
    object->deleting = deleting;
    *ARENA_APPEND(&object->arena, &object->finalizers) = POLICY_FINALIZER;
    show(fixture, object);
}

void engine_fixture_budget(struct engine_fixture *fixture, const char *nodes)
{
    struct object *object = object_named(fixture, KIND_BUDGET, "budget");
    struct budget *budget = ARENA_NEW(&object->arena, struct budget, 1);
    *ARENA_APPEND(&object->arena, &budget->entries) = (struct budget_entry){nodes, {"", "", ""}};
    budget->topology_key = "";
    object->spec.budget = budget;
    show(fixture, object);
}

size_t engine_fixture_tick(struct engine_fixture *fixture, int64_t after_ms)
{
    fixture->now.wall_ms += after_ms;
    fixture->now.monotonic_ms += after_ms;
    fixture->patch_count = 0;
    fixture->finalizer_writes = 0;
    engine_fixture_feed(fixture, (struct input){.type = INPUT_TICK});
    return fixture->patch_count;
}

void engine_fixture_reply(struct engine_fixture *fixture, uint64_t id, enum outcome outcome)
{
    struct reply reply = {id, REQUEST_PATCH_NODE, outcome, .message = "",
                          .resource_version = outcome == OUTCOME_DONE ? "later" : ""};
    engine_fixture_feed(fixture, (struct input){.type = INPUT_REPLY, .reply = &reply});
}
