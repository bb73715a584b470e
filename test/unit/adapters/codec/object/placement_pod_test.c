/* Seeded random policies, namespaces and pods, taken through JSON as the hooks take them. */
#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/placement_pod.h"
#include "adapters/codec/schema/kinds.h"
#include "core/base/random.h"
#include "core/model/object.h"
#include "test/support/json_patch.h"

enum {
    SEEDS = 3000
};

static struct random generator;

#define PICK(...)      \
    ((const char *[]){ \
        __VA_ARGS__}[random_below(&generator, COUNT_OF(((const char *[]){__VA_ARGS__})))])

static bool chance(uint64_t percent)
{
    return random_below(&generator, 100) < percent;
}

static const char *any_key(void)
{
    return PICK("disk", "example.com/pool", "a.b/c_d", "kubernetes.io/os");
}

static json_t *any_labels(void)
{
    json_t *labels = json_object();
    while (chance(55)) {
        json_put_string(labels, any_key(), PICK("", "x", "y"));
    }
    return labels;
}

static json_t *any_tolerations(void)
{
    json_t *list = json_array();
    while (chance(60)) {
        bool exists = chance(50);
        const char *effect = PICK("", "NoSchedule", "NoExecute");
        json_t *item = json_pack("{ssssssss}", "key", exists && chance(15) ? "" : PICK("a", "b/c"),
                                 "operator", exists ? "Exists" : PICK("", "Equal"), "value",
                                 exists ? "" : PICK("", "x"), "effect", effect);
        if (string_equal(effect, "NoExecute") && chance(60)) {
            json_put(item, "tolerationSeconds",
                     json_integer((json_int_t)random_below(&generator, 3)));
        }
        json_push(list, item);
    }
    return list;
}

/* Takes over the value, and leaves the member absent or null some of the time. */
static json_t *maybe(json_t *object, const char *key, json_t *value)
{
    if (chance(75)) {
        json_put(object, key, value);
        return object;
    }
    json_decref(value);
    json_put(object, key, chance(30) ? json_null() : NULL);
    return object;
}

static json_t *any_policy(void)
{
    json_t *selector =
        maybe(json_object(), "remove", json_pack("[s]", PICK("*", "disk", "z", "z")));
    maybe(maybe(selector, "default", any_labels()), "enforce", any_labels());
    json_t *spec = maybe(json_object(), "nodeSelector", selector);
    maybe(spec, "tolerations", maybe(json_object(), "default", any_tolerations()));
    return maybe(spec, "namespaceAnnotations", json_boolean(chance(60)));
}

static json_t *any_namespace(void)
{
    json_auto_t *defaults = any_tolerations();
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, defaults);
    json_t *annotations = maybe(json_object(), NAMESPACE_NODE_SELECTOR,
                                json_sprintf("%s=%s", any_key(), PICK("x", "y")));
    maybe(annotations, NAMESPACE_DEFAULT_TOLERATIONS, json_string(text.bytes));
    return maybe(json_object(), "annotations", annotations);
}

static json_t *any_holder(const struct pod_holder *holder)
{
    json_t *spec = maybe(json_object(), "nodeSelector", any_labels());
    json_t *json = maybe(json_object(), "spec", maybe(spec, "tolerations", any_tolerations()));
    json_put(json, "metadata", json_pack("{ss}", "generateName", "web-"));
    for (size_t i = COUNT_OF(holder->steps); i-- > 0;) {
        json = holder->steps[i] != NULL ? maybe(json_object(), holder->steps[i], json) : json;
    }
    return json;
}

static void *decode(struct object *owner, const struct kind_schema *schema, json_t *json)
{
    void *spec = arena_array(&owner->arena, 1, schema->spec_bytes);
    struct error error;
    cr_assert(schema_read(schema->fields, json, "", SCHEMA_STRICT, &owner->arena, spec, &error),
              "%s", error.message);
    schema->complete(owner, spec);
    json_decref(json);
    return spec;
}

static struct placement_request request_of(struct arena *arena, const struct pod_holder *holder,
                                           const json_t *json)
{
    struct placement_request request = {0};
    struct error error;
    cr_assert(pod_placement_from_json(holder, json, arena, &request.pod, &error), "%s",
              error.message);
    return request;
}

/* Returns how many changes were made. */
static size_t check_one(struct object *owner, uint64_t seed)
{
    struct arena *arena = &owner->arena;
    const struct placement *policy = decode(owner, kind_schema(KIND_PLACEMENT), any_policy());
    const struct namespace_facts *namespace =
        decode(owner, kind_schema(KIND_NAMESPACE), any_namespace());
    struct placement_choice choice = {.namespace = *namespace, .winner.policy = policy};
    const struct pod_holder *holder =
        chance(70) ? pod_holder_find("", "Pod") : pod_holder_find("batch", "CronJob");
    json_auto_t *json = any_holder(holder);

    struct placement_request first = request_of(arena, holder, json);
    struct placement_decision decision = placement_mutate(arena, &choice, &first);
    json_auto_t *patch = pod_placement_patch(holder, json, &decision, (struct string_map){0});
    cr_assert(json_patch_apply(json, patch), "seed %lu: the patch does not apply", seed);

    struct placement_request second = request_of(arena, holder, json);
    cr_assert(pod_placement_is_unchanged(
                  &(struct placement_request){.pod = second.pod, .before = &decision.pod}),
              "seed %lu: the patch does not give what was decided", seed);
    struct placement_decision again = placement_admit(arena, &choice, &second);
    cr_assert_eq(again.changes.count, 0, "seed %lu: not idempotent", seed);
    cr_assert(again.denial == NULL || strstr(again.denial, "conflicts") != NULL, "seed %lu: %s",
              seed, again.denial);
    for (size_t i = 0; i < first.pod.tolerations.count; i++) {
        cr_assert(tolerations_cover(second.pod.tolerations, &first.pod.tolerations.items[i]),
                  "seed %lu: a toleration was lost", seed);
    }
    return decision.changes.count;
}

Test(placement_patch, applies_gives_what_was_decided_and_is_idempotent)
{
    size_t changed = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        generator.state = seed;
        struct object owner = {.name = "sample"};
        changed += check_one(&owner, seed) > 0;
        arena_fini(&owner.arena);
    }
    cr_assert_gt(changed, SEEDS / 2);
}
