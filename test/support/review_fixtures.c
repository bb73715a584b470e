#include "test/support/review_fixtures.h"

#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/object_json.h"

const char *fixture_policy_json(struct arena *arena, const char *name, const char *key,
                                const char *effect, const char *more_spec)
{
    return arena_format(
        arena,
        "{\"metadata\":{\"name\":\"%s\"},\"spec\":{%s\"condition\":{\"type\":"
        "\"Sick\"},\"remediations\":{\"taint\":{\"key\":\"%s\",\"effect\":\"%s\"}}}}",
        name, more_spec, key, effect);
}

const char *fixture_review_json(struct arena *arena, const char *object, const char *old_object)
{
    return arena_format(arena,
                        "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\","
                        "\"request\":{\"uid\":\"u1\",\"kind\":{\"kind\":\"NodeRemediationPolicy\"},"
                        "\"operation\":\"%s\",\"object\":%s,\"oldObject\":%s}}",
                        old_object != NULL ? "UPDATE" : "CREATE", object,
                        old_object != NULL ? old_object : "null");
}

struct object *fixture_object(enum kind kind, const char *json)
{
    struct error error;
    json_auto_t *tree = NULL;
    struct object *object = NULL;
    cr_assert(json_parse(json, strlen(json), &tree, &error) &&
                  object_from_json(kind, tree, SCHEMA_LENIENT, &object, &error),
              "%s", error.message);
    return object;
}

struct pem_pair fixture_pair(struct arena *arena, int64_t until_ms)
{
    struct certificate_order order = {.dns_name = "localhost", .validity = {0, until_ms}};
    struct pem_pair pair = {0};
    struct error error;
    cr_assert(certificate_issue(&order, arena, &pair, &error), "%s", error.message);
    return pair;
}

void fixture_feed(struct engine *engine, struct input input)
{
    engine_handle(engine, &input, (struct instant){0});
}

struct engine *fixture_engine(void)
{
    struct engine *engine = engine_new(&(struct engine_options){.node_writes_max = 1});
    /* The first step asks for the syncs. */
    fixture_feed(engine, (struct input){.type = INPUT_TICK});
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        fixture_feed(engine, (struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
        fixture_feed(engine, (struct input){.type = INPUT_SYNC_END, .kind = kind});
    }
    cr_assert(engine_is_synced(engine));
    return engine;
}
