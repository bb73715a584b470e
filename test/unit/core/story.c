#include "test/unit/core/story.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "core/model/annotations.h"

static void note_patch(struct story *story, const struct request *request)
{
    cr_assert_lt(story->patch_count, STORY_PATCHES_MAX);
    struct patch *patch = &story->patches[story->patch_count++];
    *patch = (struct patch){.id = request->id, .taints = "-"};
    patch->settles = pairs_get(request->patch.annotations, ANNOTATION_SETTLE) != NULL;
    (void)snprintf(patch->node, sizeof patch->node, "%s", request->target.name);
    (void)snprintf(patch->version, sizeof patch->version, "%s", request->target.version);
    patch->taints[request->patch.sets_taints ? 0 : 1] = '\0';
    for (size_t i = 0; i < request->patch.taints.count; i++) {
        size_t used = strlen(patch->taints);
        (void)snprintf(patch->taints + used, sizeof patch->taints - used, "%s ",
                       request->patch.taints.items[i].key);
    }
}

static void note_warning(struct story *story, const struct notice *notice)
{
    story->warning[0] = '\0';
    for (size_t i = 0; i < 3 && notice->fields[i].key != NULL; i++) {
        size_t used = strlen(story->warning);
        (void)snprintf(story->warning + used, sizeof story->warning - used, "%s=%s ",
                       notice->fields[i].key, notice->fields[i].value);
    }
}

void story_feed(struct story *story, struct input input)
{
    struct effects effects = engine_step(story->engine, &input, story->now);
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        story->syncs += effect->type == EFFECT_SYNC;
        story->events += effect->type == EFFECT_EVENT && !effect->event.warning;
        if (effect->type == EFFECT_NOTICE && effect->notice.level == LOG_WARNING) {
            note_warning(story, &effect->notice);
        }
        if (effect->type != EFFECT_REQUEST) {
            continue;
        }
        story->finalizer_writes += effect->request.type == REQUEST_SET_FINALIZERS;
        if (effect->request.type == REQUEST_PATCH_NODE) {
            note_patch(story, &effect->request);
        }
    }
}

void story_sync(struct story *story, enum kind kind)
{
    story_feed(story, (struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
    story_feed(story, (struct input){.type = INPUT_SYNC_END, .kind = kind});
}

void story_begin(struct story *story, int64_t handover_ms)
{
    struct engine_options options = {.node_writes_max = 8, .handover_ms = handover_ms};
    *story = (struct story){.engine = engine_new(&options), .now = {DAY_MS, 0}};
    story_feed(story, (struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        story_sync(story, kind);
    }
    story->syncs = 0;
}

void story_end(struct story *story)
{
    engine_free(story->engine);
}

void story_node(struct story *story, const char *name, bool sick, const char *taint)
{
    char version[24];
    (void)snprintf(version, sizeof version, "%u", ++story->versions);
    struct node_condition condition = {"Sick", 0, sick ? TRUTH_TRUE : TRUTH_FALSE};
    struct taint carried = {taint, "", TAINT_NO_SCHEDULE, TIME_UNSET};
    struct node node = {name,
                        name,
                        version,
                        "",
                        .taints = {&carried, taint != NULL ? 1 : 0},
                        .conditions = {&condition, 1}};
    story_feed(story, (struct input){.type = INPUT_UPSERT_NODE, .node = &node});
}

static struct object *object_named(struct story *story, enum kind kind, const char *name)
{
    struct object *object = object_new(kind);
    object->name = object->uid = name;
    object->generation = ++story->versions;
    object->version = arena_format(&object->arena, "%u", story->versions);
    return object;
}

static void show(struct story *story, struct object *object)
{
    story_feed(story, (struct input){INPUT_UPSERT_OBJECT, object->kind, .object = object});
    object_release(object);
}

void story_policy(struct story *story, const char *name, int64_t max_percent, bool deleting)
{
    struct object *object = object_named(story, KIND_POLICY, name);
    struct policy *policy = ARENA_NEW(&object->arena, struct policy, 1);
    *policy = (struct policy){
        .condition = {"Sick", truth_bit(TRUTH_TRUE)},
        .guard = {max_percent, POLICY_ABSENT, ""},
        .taint = {story->key != NULL ? story->key : name, "", TAINT_NO_SCHEDULE, TIME_UNSET},
    };
    object->spec.policy = policy;
    object->deleting = deleting;
    *ARENA_APPEND(&object->arena, &object->finalizers) = POLICY_FINALIZER;
    show(story, object);
}

void story_budget(struct story *story, const char *nodes)
{
    struct object *object = object_named(story, KIND_BUDGET, "budget");
    struct budget *budget = ARENA_NEW(&object->arena, struct budget, 1);
    *ARENA_APPEND(&object->arena, &budget->entries) = (struct budget_entry){nodes, "", ""};
    object->spec.budget = budget;
    show(story, object);
}

size_t story_tick(struct story *story, int64_t after_ms)
{
    story->now.wall_ms += after_ms;
    story->now.monotonic_ms += after_ms;
    story->patch_count = 0;
    story->finalizer_writes = 0;
    story_feed(story, (struct input){.type = INPUT_TICK});
    return story->patch_count;
}

void story_reply(struct story *story, uint64_t id, enum outcome outcome)
{
    struct reply reply = {id, REQUEST_PATCH_NODE, outcome, .message = "",
                          .version = outcome == OUTCOME_DONE ? "later" : ""};
    story_feed(story, (struct input){.type = INPUT_REPLY, .reply = &reply});
}
