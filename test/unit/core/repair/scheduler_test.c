/* The engine alone, so that a test decides which calls are answered, and when. */
#include <criterion/criterion.h>

#include "core/engine.h"
#include "core/model/annotations.h"
#include "core/view.h"
#include "test/support/node_edit.h"

enum {
    REPLACEMENTS = 3 * MANAGEMENT_CALLS_IN_FLIGHT_MAX
};

static struct engine *engine;
static struct arena arena;
static struct instant now = {DAY_MS, 0};
static struct {
    uint64_t *items;
    size_t count;
} management_calls;
static struct string_list namespaces; /* Of every Machine that was asked for. */
static size_t pod_lists;
static uint64_t last_pod_list;

static void feed(struct input input)
{
    struct effects effects = engine_handle(engine, &input, now);
    for (size_t i = 0; i < effects.count; i++) {
        const struct request *request = &effects.items[i].request;
        if (effects.items[i].type != EFFECT_REQUEST || request->type != REQUEST_DYNAMIC) {
            continue;
        }
        if (request->call.resource.management) {
            *ARENA_APPEND(&arena, &management_calls) = request->id;
            *ARENA_APPEND(&arena, &namespaces) =
                arena_string(&arena, request->call.resource.namespace);
        }
        if (string_equal(request->call.resource.plural, "pods")) {
            pod_lists++;
            last_pod_list = request->id;
        }
    }
}

static void add_policy(const char *name, struct repair_steps steps)
{
    struct object *object = object_new(KIND_POLICY);
    object->name = object->uid = name;
    object->resource_version = "1";
    *ARENA_APPEND(&object->arena, &object->finalizers) = POLICY_FINALIZER;
    struct policy *policy = ARENA_NEW(&object->arena, struct policy, 1);
    *policy = (struct policy){.condition = {.type = name, .triggers = 1U << CONDITION_TRUE},
                              .guard = {100, POLICY_ABSENT, ""},
                              .taint = {name, "", TAINT_NO_SCHEDULE, TIME_UNSET},
                              .steps = steps};
    object->spec.policy = policy;
    feed((struct input){INPUT_UPSERT_OBJECT, KIND_POLICY, .object = object});
    object_release(object);
}

/* A faulty node in this phase of repair, with a MachineDeployment in a namespace of its name. */
static void add_node(const char *name, const char *policy, const char *phase)
{
    struct node node = node_named(name);
    node.uid = name;
    node.resource_version = "1";
    node_set_condition(&arena, &node, (struct node_condition){policy, .status = CONDITION_TRUE});
    node.taints = (struct taints){&(struct taint){policy, "", TAINT_NO_SCHEDULE, TIME_UNSET}, 1};
    node_set_pair(&arena, &node.annotations, ANNOTATION_TAINTED,
                  arena_format(&arena, "v1;node=%s;taint:%s=0", name, policy));
    node_set_pair(&arena, &node.annotations, ANNOTATION_REPAIR,
                  arena_format(&arena,
                               "v1;step=%s;since=0;node=%s;policy=%s;failures=0;pause=0;cordon=0;"
                               "namespace=%s;name=m",
                               phase, name, policy, name));
    feed((struct input){.type = INPUT_UPSERT_NODE, .node = &node});
    feed((struct input){.type = INPUT_TICK});
}

static void begin(void)
{
    engine = engine_new(&(struct engine_options){.node_writes_max = 8});
    feed((struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        feed((struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
        feed((struct input){.type = INPUT_SYNC_END, .kind = kind});
    }
    add_policy("drainer", (struct repair_steps){.drain.present = true});
    add_policy("replacer", (struct repair_steps){.replace = {true, .timeout_ms = MINUTE_MS}});
    for (int i = 0; i < REPLACEMENTS; i++) {
        add_node(arena_format(&arena, "a%02d", i), "replacer", "Reverting");
    }
    cr_assert_eq(management_calls.count, MANAGEMENT_CALLS_IN_FLIGHT_MAX);
}

static void end(void)
{
    engine_free(engine);
    arena_fini(&arena);
}

TestSuite(repair_scheduler, .init = begin, .fini = end);

Test(repair_scheduler, a_management_cluster_that_never_answers_holds_up_no_drain)
{
    add_node("z", "drainer", "Draining");
    cr_assert_eq(pod_lists, 1);
}

/* Each call fails after 200 ms and its repair polls again, so the queue never empties. */
Test(repair_scheduler, repairs_that_poll_do_not_starve_a_new_one)
{
    add_node("z", "replacer", "Scaling");
    for (size_t i = 0; !string_list_contains(namespaces, "z"); i++) {
        cr_assert_leq(i, REPLACEMENTS);
        now.wall_ms += 200;
        now.monotonic_ms += 200;
        struct reply reply = {management_calls.items[i], REQUEST_DYNAMIC, OUTCOME_UNKNOWN,
                              .message = "timed out"};
        feed((struct input){.type = INPUT_REPLY, .reply = &reply});
        feed((struct input){.type = INPUT_TICK});
    }
}

static const char *message_after_throttling(void)
{
    struct reply reply = {last_pod_list, REQUEST_DYNAMIC, OUTCOME_DEFERRED, .message = "throttled"};
    feed((struct input){.type = INPUT_REPLY, .reply = &reply});
    feed((struct input){.type = INPUT_TICK});
    return view_status(engine, KIND_POLICY, 0, SIZE_MAX, &arena).repairs.items[0].message;
}

/* `plan` and `explain` answer no call, and their clock stands still. */
Test(repair_scheduler, status_tells_of_a_failed_call_only_once_its_retry_fails)
{
    add_node("z", "drainer", "Draining");
    cr_assert_str_eq(message_after_throttling(), "");
    now.wall_ms += 2 * SECOND_MS;
    now.monotonic_ms += 2 * SECOND_MS;
    feed((struct input){.type = INPUT_TICK});
    cr_assert(string_starts_with(message_after_throttling(), "trying to list pods"));
}
