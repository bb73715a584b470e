/* Real TLS clients ask for reviews while this thread, as the loop, swaps snapshots and
 * certificates. ThreadSanitizer sees our code, and the libraries only where they call libc. */

#include <criterion/criterion.h>
#include <curl/curl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/http/object_webhook.h"
#include "adapters/http/placement_webhooks.h"
#include "adapters/http/snapshot_store.h"
#include "adapters/memory/discard.h"
#include "adapters/metrics/registry.h"
#include "core/view.h"
#include "test/support/review_fixtures.h"

enum {
    POLICY_CLIENTS = 4, /* The others ask about pods. */
    CLIENTS = 6,
    REVIEWS_EACH = 60,
    REVIEWS_A_CONNECTION = 10
};

static const char PLACEMENT[] = "{\"metadata\":{\"name\":\"pool\"},"
                                "\"spec\":{\"nodeSelector\":{\"enforce\":{\"pool\":\"a\"}}}}";

static const char POD_REVIEW[] =
    "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\",\"request\":{\"uid\":"
    "\"u\",\"kind\":{\"kind\":\"Pod\"},\"namespace\":\"n\",\"operation\":\"CREATE\",\"object\":{}}"
    "}";

struct client {
    pthread_t thread;
    const char *url;
    const char *review;
    const char *denial;
    atomic_int *finished;
    int denials;
};

static size_t collect(char *bytes, size_t size, size_t count, void *answer)
{
    buffer_append(answer, bytes, size * count);
    return size * count;
}

static void *ask(void *argument)
{
    struct client *client = argument;
    CLEANUP(buffer_fini) struct buffer answer = {0};
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, client->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, client->review);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
    for (int i = 1; i <= REVIEWS_EACH; i++) {
        buffer_truncate(&answer, 0);
        curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, (long)(i % REVIEWS_A_CONNECTION == 0));
        client->denials += curl_easy_perform(curl) == CURLE_OK &&
                           strstr(buffer_string(&answer), client->denial) != NULL;
    }
    curl_easy_cleanup(curl);
    atomic_fetch_add(client->finished, 1);
    return NULL;
}

static void replace_object(struct engine *engine, enum kind kind, const char *json, unsigned turn)
{
    struct object *object = fixture_object(kind, json);
    object->resource_version = arena_format(&object->arena, "%u", turn);
    object->generation = turn;
    fixture_feed(engine,
                 (struct input){.type = INPUT_UPSERT_OBJECT, .kind = kind, .object = object});
    object_release(object);
}

/* Replaces a node and both policies, so that only snapshots keep the old ones. */
static void churn(struct engine *engine, unsigned turn)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *resource_version = arena_format(&arena, "%u", turn);
    struct pair label = {"turn", resource_version};
    struct node node = {"n1", "uid", resource_version, "", .labels.pairs = {&label, 1}};
    fixture_feed(engine, (struct input){.type = INPUT_UPSERT_NODE, .node = &node});

    replace_object(engine, KIND_POLICY, fixture_policy_json(&arena, "owner", "k", "NoSchedule", ""),
                   turn);
    replace_object(engine, KIND_PLACEMENT, PLACEMENT, turn);
}

struct harness {
    struct arena arena;
    struct engine *engine;
    struct snapshot_store *snapshots;
    struct metrics_registry *registry;
    struct tls_identity *identity;
    struct pem_pair pairs[2];
    struct placement_cache placement_cache;
    struct http_server *server;
    struct buffer scrape;
    unsigned turns;
};

static void swap_everything(struct harness *harness)
{
    churn(harness->engine, ++harness->turns);
    snapshot_store_publish(harness->snapshots, view_snapshot(harness->engine));

    struct pem_pair pair = harness->pairs[harness->turns % 2];
    struct error error;
    cr_assert(tls_identity_set(harness->identity, pair.chain, pair.key, &error), "%s",
              error.message);

    buffer_truncate(&harness->scrape, 0);
    metrics_registry_write(harness->registry, &harness->scrape);
}

static void harness_init(struct harness *harness)
{
    *harness = (struct harness){.engine = fixture_engine(),
                                .snapshots = snapshot_store_new(),
                                .registry = metrics_registry_new(),
                                .identity = tls_identity_new()};
    harness->pairs[0] = fixture_pair(&harness->arena, 40000 * DAY_MS);
    harness->pairs[1] = fixture_pair(&harness->arena, 40000 * DAY_MS);
    swap_everything(harness);

    struct http_server_options options = {"webhook", "127.0.0.1:0", .identity = harness->identity,
                                          .keep_alive = true, .log = discard_log_port()};
    object_webhooks_route(harness->snapshots, metrics_registry_port(harness->registry), options.log,
                          &harness->arena, &options.routes);
    placement_cache_init(&harness->placement_cache);
    struct placement_webhooks pods = {harness->snapshots, &harness->placement_cache,
                                      .metrics = metrics_registry_port(harness->registry),
                                      .log = options.log};
    placement_webhooks_route(&pods, &harness->arena, &options.routes);
    struct error error;
    harness->server = http_server_new(&options, &error);
    cr_assert_not_null(harness->server, "%s", error.message);
}

static void harness_fini(struct harness *harness)
{
    http_server_free(harness->server);
    placement_cache_fini(&harness->placement_cache);
    tls_identity_free(harness->identity);
    metrics_registry_free(harness->registry);
    snapshot_store_free(harness->snapshots);
    engine_free(harness->engine);
    buffer_fini(&harness->scrape);
    arena_fini(&harness->arena);
}

Test(webhook, every_review_is_answered_while_snapshots_and_certificates_are_swapped)
{
    cr_assert_eq(curl_global_init(CURL_GLOBAL_DEFAULT), CURLE_OK);
    struct harness harness;
    harness_init(&harness);
    struct arena *arena = &harness.arena;
    atomic_int finished = 0;
    struct client clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        bool of_pods = i >= POLICY_CLIENTS;
        const char *rival =
            fixture_policy_json(arena, "rival", i % 2 ? "k" : "free", "NoSchedule", "");
        clients[i] = (struct client){
            .url = arena_format(arena, "https://127.0.0.1:%d%s?timeout=5s",
                                http_server_port(harness.server),
                                of_pods ? "/validate-pods" : POLICY_HOOK_PATH),
            .review = of_pods ? POD_REVIEW : fixture_review_json(arena, rival, NULL),
            .denial = of_pods ? "must have pool=a" : "already used",
            .finished = &finished,
        };
        cr_assert_eq(pthread_create(&clients[i].thread, NULL, ask, &clients[i]), 0);
    }
    while (atomic_load(&finished) < CLIENTS) {
        swap_everything(&harness);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        pthread_join(clients[i].thread, NULL);
        cr_expect_eq(clients[i].denials, i % 2 || i >= POLICY_CLIENTS ? REVIEWS_EACH : 0);
    }
    swap_everything(&harness);
    const char *allowed =
        arena_format(arena, "policy\",result=\"allowed\"} %d\n", POLICY_CLIENTS / 2 * REVIEWS_EACH);
    cr_expect_not_null(strstr(harness.scrape.bytes, allowed), "%s", harness.scrape.bytes);
    cr_expect_gt(harness.turns, 4);
    harness_fini(&harness);
}
