#include "adapters/tls/rotation/certificate_secret.h"

#include <stdatomic.h>

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/object/secret_json.h"
#include "adapters/kube/request_sync.h"
#include "adapters/system/clock.h"
#include "adapters/system/log_dedup.h"
#include "adapters/system/ticker.h"
#include "adapters/tls/cert_bundle.h"
#include "adapters/tls/rotation/ca_bundle.h"
#include "core/base/memory.h"

#define FORMAT "1"

/* After a race that another replica won. */
#define RACE_RETRY_MS 50

#define FIRST_RETRY_MS (SECOND_MS / 4)

struct certificate_secret {
    struct certificate_secret_options options;
    struct cert_bundle_terms terms;
    struct arena arena;
    struct ticker *ticker;
    _Atomic int64_t authority_expiry_ms;

    /* The rest belongs to the ticker's thread. */
    struct ca_bundle ca_bundle;
    struct log_dedup failures;
    int64_t retry_ms;
    char *inspected_version; /* Of the Secret that `state` describes. */
    struct rotation_state state;
    char *served_chain;
};

/* One look at the cluster, and what is done about it. */
struct reconcile {
    struct instant now;
    struct arena arena;
    struct secret secret;
    struct cert_bundle certs;
    bool lost_race;
};

static const char *value_of(const struct secret *secret, const char *key)
{
    return string_or_empty(string_map_get(secret->data, key));
}

/* `name` is NULL for the collection. */
static struct api_request to_secret(const struct certificate_secret *rotator, const char *name)
{
    struct api_path path = {"v1", rotator->options.namespace, "secrets", .name = name};
    return api_request_new(path, CA_BUNDLE_CALL_TIMEOUT_MS);
}

static bool read_secret(const struct certificate_secret *rotator, struct reconcile *reconcile,
                        struct error *error)
{
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    reconcile->secret = (struct secret){.resource_version = ""};
    bool read = kube_request_sync(rotator->options.client,
                                  to_secret(rotator, rotator->options.secret), &response, error) &&
                secret_decode(&response.body, &reconcile->arena, &reconcile->secret, error);
    if (!read && response.status != HTTP_NOT_FOUND) {
        return false;
    }
    const struct secret *secret = &reconcile->secret;
    reconcile->certs = (struct cert_bundle){
        .authorities = {value_of(secret, "ca.crt"), value_of(secret, "ca.key")},
        .leaf = {value_of(secret, "tls.crt"), value_of(secret, "tls.key")},
    };
    return true;
}

static bool write_secret(const struct certificate_secret *rotator, struct reconcile *reconcile,
                         struct error *error)
{
    struct pair data[] = {
        {"ca.crt", reconcile->certs.authorities.chain},
        {"ca.key", reconcile->certs.authorities.key},
        {"format", FORMAT},
        {"tls.crt", reconcile->certs.leaf.chain},
        {"tls.key", reconcile->certs.leaf.key},
    };
    const char *name = rotator->options.secret;
    struct secret secret = {reconcile->secret.resource_version, {data, COUNT_OF(data)}};
    struct api_request request =
        secret.resource_version[0] != '\0'
            ? api_request_with_body(to_secret(rotator, name), "PATCH", MEDIA_MERGE_PATCH, "")
            : api_request_with_body(to_secret(rotator, NULL), "POST", MEDIA_JSON, "");
    secret_encode(name, &secret, &request.body);
    return ca_bundle_write(rotator->options.client, request, &reconcile->lost_race, error);
}

/* Checking signatures is costly, so an unchanged Secret is judged by the dates alone. */
static bool needs_rotation(struct certificate_secret *rotator, const struct reconcile *reconcile,
                           int64_t trusted_for_ms)
{
    if (!string_equal(rotator->inspected_version, reconcile->secret.resource_version)) {
        rotator->state = cert_bundle_inspect(&reconcile->certs, rotator->terms.dns_name);
        string_replace(&rotator->inspected_version, reconcile->secret.resource_version);
    }
    rotator->state.trusted_for_ms = trusted_for_ms;
    return rotation_next(&rotator->state, rotator->terms.lifetimes, reconcile->now.wall_ms) !=
           ROTATION_NONE;
}

/* After a failure, `reconcile->certs` is still what the Secret holds. */
static bool rotate(struct certificate_secret *rotator, struct reconcile *reconcile,
                   struct error *error)
{
    struct cert_bundle stored = reconcile->certs;
    int64_t trusted_for_ms =
        ca_bundle_age_ms(&rotator->ca_bundle, stored.authorities.chain, reconcile->now);
    if (!needs_rotation(rotator, reconcile, trusted_for_ms)) {
        return true;
    }
    if (!cert_bundle_rotate(&reconcile->certs, &rotator->terms, trusted_for_ms,
                            reconcile->now.wall_ms, &reconcile->arena, error) ||
        !write_secret(rotator, reconcile, error)) {
        reconcile->certs = stored;
        return false;
    }
    bool new_authority = reconcile->certs.authorities.key != stored.authorities.key;
    LOG(rotator->options.log, LOG_INFO, "webhook certificates stored",
        {"secret", rotator->options.secret}, {"newCA", new_authority ? "true" : "false"},
        {"newCertificate", reconcile->certs.leaf.key != stored.leaf.key ? "true" : "false"});
    rotator->state = cert_bundle_inspect(&reconcile->certs, rotator->terms.dns_name);
    string_replace(&rotator->inspected_version, NULL);
    return true;
}

static bool serve(struct certificate_secret *rotator, struct pem_pair leaf, struct error *error)
{
    if (string_equal(leaf.chain, rotator->served_chain)) {
        return true;
    }
    if (!tls_identity_set(rotator->options.identity, leaf.chain, leaf.key, error)) {
        return false;
    }
    string_replace(&rotator->served_chain, leaf.chain);
    tls_identity_log(rotator->options.identity, rotator->options.secret, rotator->options.log);
    return true;
}

/* A later version of node-warden may be rolling out beside this one. */
static bool check_format(struct certificate_secret *rotator, const struct reconcile *reconcile,
                         struct error *error)
{
    const char *format = value_of(&reconcile->secret, "format");
    if (string_equal(format, FORMAT) || reconcile->secret.data.count == 0) {
        return true;
    }
    if (format[0] == '\0') {
        return error_set(error, "it holds data that node-warden did not write, and is left alone; "
                                "name another Secret, or mount it and use --webhook-cert-path");
    }
    return serve(rotator, reconcile->certs.leaf, error) &&
           error_set(error,
                     "its format is \"%.20s\", not " FORMAT ": the certificate is served, "
                     "but rotation is left to the version that wrote it",
                     format);
}

/* The webhooks are read before the Secret, so a bundle that goes into a version of theirs is never
 * older than the one that it replaces. The CA is injected before the leaf is served, so that a
 * ready replica is trusted. One failure does not hold up the later steps: a replica that cannot
 * write can still serve. */
static bool run_reconcile(struct certificate_secret *rotator, struct reconcile *reconcile,
                          struct error *error)
{
    if (!ca_bundle_read(&rotator->ca_bundle, error)) {
        return false;
    }
    if (!read_secret(rotator, reconcile, error) || !check_format(rotator, reconcile, error)) {
        return error_wrap(error, "Secret %s/%s", rotator->options.namespace,
                          rotator->options.secret);
    }
    bool sound =
        rotate(rotator, reconcile, error) ||
        error_wrap(error, "Secret %s/%s", rotator->options.namespace, rotator->options.secret);
    if (reconcile->lost_race || rotator->state.leaf.until_ms == 0) {
        return false;
    }
    struct error later;
    atomic_store(&rotator->authority_expiry_ms, rotator->state.signer.until_ms);
    sound &= ca_bundle_inject(&rotator->ca_bundle, reconcile->certs.authorities.chain,
                              reconcile->now, &reconcile->lost_race, sound ? error : &later);
    return !reconcile->lost_race && serve(rotator, reconcile->certs.leaf, sound ? error : &later) &&
           sound;
}

static int64_t reconcile_once(void *context)
{
    struct certificate_secret *rotator = context;
    struct reconcile reconcile = {.now = system_now()};
    struct error error;
    bool sound = run_reconcile(rotator, &reconcile, &error);
    arena_fini(&reconcile.arena);
    ca_bundle_forget_read(&rotator->ca_bundle);

    int64_t period_ms = rotation_period_ms(rotator->terms.lifetimes);
    if (sound) {
        log_dedup_end(&rotator->failures, rotator->options.log,
                      "webhook certificates are in order again");
        rotator->retry_ms = 0;
        return period_ms;
    }
    /* Doubling, so that a fight with another writer of caBundle does not flood the server. */
    int64_t first_ms = reconcile.lost_race ? RACE_RETRY_MS : FIRST_RETRY_MS;
    rotator->retry_ms = min_i64(max_i64(2 * rotator->retry_ms, first_ms), period_ms);
    if (!reconcile.lost_race) {
        log_dedup_report(&rotator->failures, rotator->options.log,
                         "cannot keep the webhook certificates", &error);
    }
    return rotator->retry_ms;
}

struct certificate_secret *certificate_secret_new(const struct certificate_secret_options *options,
                                                  struct error *error)
{
    struct certificate_secret *rotator = memory_new(sizeof *rotator);
    struct arena *arena = &rotator->arena;
    rotator->options = *options;
    rotator->terms.dns_name =
        arena_format(arena, "%s.%s.svc", options->service, options->namespace);
    rotator->terms.lifetimes = options->lifetimes;
    rotator->authority_expiry_ms = TIME_UNSET;
    ca_bundle_init(&rotator->ca_bundle, options->client, options->configuration, options->log);
    rotator->ticker = ticker_new(reconcile_once, rotator, error);
    if (rotator->ticker == NULL) {
        certificate_secret_free(rotator);
        return NULL;
    }
    return rotator;
}

void certificate_secret_free(struct certificate_secret *rotator)
{
    if (rotator == NULL) {
        return;
    }
    ticker_free(rotator->ticker);
    ca_bundle_fini(&rotator->ca_bundle);
    free(rotator->inspected_version);
    free(rotator->served_chain);
    arena_fini(&rotator->arena);
    free(rotator);
}

int64_t certificate_secret_authority_expiry_ms(struct certificate_secret *rotator)
{
    return atomic_load(&rotator->authority_expiry_ms);
}
