#include "adapters/tls/certificate_secret.h"

#include <stdatomic.h>

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/object/secret_json.h"
#include "adapters/kube/call.h"
#include "adapters/system/clock.h"
#include "adapters/system/ticker.h"
#include "adapters/system/trouble.h"
#include "adapters/tls/keyring.h"
#include "adapters/tls/trust.h"
#include "core/base/memory.h"

#define FORMAT "1"

/* After a race that another replica won. */
#define RACE_RETRY_MS 50

#define FIRST_RETRY_MS (SECOND_MS / 4)

struct certificate_secret {
    struct certificate_secret_options options;
    struct keyring_terms terms;
    const char *secrets_path;
    const char *secret_path;
    struct arena arena;
    struct ticker *ticker;
    _Atomic int64_t authority_expiry_ms;

    /* The rest belongs to the ticker's thread. */
    struct trust trust;
    struct trouble trouble;
    int64_t retry_ms;
    char *inspected_version; /* Of the Secret that `state` describes. */
    struct rotation_state state;
    char *served_chain;
};

/* One look at the cluster, and what is done about it. */
struct round {
    struct instant now;
    struct arena arena;
    struct secret secret;
    struct keyring keyring;
    bool lost_race;
};

static const char *value_of(const struct secret *secret, const char *key)
{
    const char *value = pairs_get(secret->data, key);
    return value != NULL ? value : "";
}

static bool read_secret(const struct certificate_secret *keeper, struct round *round,
                        struct error *error)
{
    struct kube_call call = {"GET", keeper->secret_path, .timeout_ms = TRUST_CALL_TIMEOUT_MS};
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    if (!kube_call(keeper->options.client, &call, &response, error)) {
        return false;
    }
    round->secret = (struct secret){.version = ""};
    if (response.status != HTTP_NOT_FOUND &&
        (!kube_response_check(&response, error) ||
         !secret_decode(&response.body, &round->arena, &round->secret, error))) {
        return false;
    }
    const struct secret *secret = &round->secret;
    round->keyring = (struct keyring){
        .authorities = {value_of(secret, "ca.crt"), value_of(secret, "ca.key")},
        .leaf = {value_of(secret, "tls.crt"), value_of(secret, "tls.key")},
    };
    return true;
}

static bool write_secret(const struct certificate_secret *keeper, struct round *round,
                         struct error *error)
{
    struct pair data[] = {
        {"ca.crt", round->keyring.authorities.chain},
        {"ca.key", round->keyring.authorities.key},
        {"format", FORMAT},
        {"tls.crt", round->keyring.leaf.chain},
        {"tls.key", round->keyring.leaf.key},
    };
    CLEANUP(buffer_fini) struct buffer body = {0};
    secret_encode(keeper->options.secret,
                  &(struct secret){round->secret.version, {data, COUNT_OF(data)}}, &body);
    bool exists = round->secret.version[0] != '\0';
    struct kube_call call = {
        .method = exists ? "PATCH" : "POST",
        .path = exists ? keeper->secret_path : keeper->secrets_path,
        .content_type = exists ? MEDIA_MERGE_PATCH : NULL,
        .body = body.bytes,
    };
    return trust_write(keeper->options.client, call, &round->lost_race, error);
}

/* Checking signatures is costly, so an unchanged Secret is judged by the dates alone. */
static bool needs_rotation(struct certificate_secret *keeper, const struct round *round,
                           int64_t trusted_for_ms)
{
    if (!text_equal(keeper->inspected_version, round->secret.version)) {
        keeper->state = keyring_inspect(&round->keyring, keeper->terms.dns_name);
        text_replace(&keeper->inspected_version, round->secret.version);
    }
    keeper->state.trusted_for_ms = trusted_for_ms;
    return rotation_next(&keeper->state, keeper->terms.lifetimes, round->now.wall_ms) !=
           ROTATION_NONE;
}

/* If it fails, the round's keyring is still the one in the Secret. */
static bool rotate(struct certificate_secret *keeper, struct round *round, struct error *error)
{
    struct keyring stored = round->keyring;
    int64_t trusted_for_ms = trust_age_ms(&keeper->trust, stored.authorities.chain, round->now);
    if (!needs_rotation(keeper, round, trusted_for_ms)) {
        return true;
    }
    if (!keyring_rotate(&round->keyring, &keeper->terms, trusted_for_ms, round->now.wall_ms,
                        &round->arena, error) ||
        !write_secret(keeper, round, error)) {
        round->keyring = stored;
        return false;
    }
    bool new_authority = round->keyring.authorities.key != stored.authorities.key;
    LOG(keeper->options.log, LOG_INFO, "webhook certificates stored",
        {"secret", keeper->options.secret}, {"newCA", new_authority ? "true" : "false"},
        {"newCertificate", round->keyring.leaf.key != stored.leaf.key ? "true" : "false"});
    keeper->state = keyring_inspect(&round->keyring, keeper->terms.dns_name);
    text_replace(&keeper->inspected_version, NULL);
    return true;
}

static bool serve(struct certificate_secret *keeper, struct pem_pair leaf, struct error *error)
{
    if (text_equal(leaf.chain, keeper->served_chain)) {
        return true;
    }
    if (!tls_identity_set(keeper->options.identity, leaf.chain, leaf.key, error)) {
        return false;
    }
    text_replace(&keeper->served_chain, leaf.chain);
    tls_identity_announce(keeper->options.identity, keeper->options.secret, keeper->options.log);
    return true;
}

/* A later version of node-warden may be rolling out beside this one. */
static bool check_format(struct certificate_secret *keeper, const struct round *round,
                         struct error *error)
{
    const char *format = value_of(&round->secret, "format");
    if (text_equal(format, FORMAT) || round->secret.data.count == 0) {
        return true;
    }
    if (format[0] == '\0') {
        return error_set(error, "it holds data that node-warden did not write, and is left alone; "
                                "name another Secret, or mount it and use --webhook-cert-path");
    }
    return serve(keeper, round->keyring.leaf, error) &&
           error_set(error,
                     "its format is \"%.20s\", not " FORMAT ": the certificate is served, "
                     "but rotation is left to the version that wrote it",
                     format);
}

/* The webhooks are read before the Secret, so a bundle that goes into a version of theirs is never
 * older than the one that it replaces. Trust comes before service, for the sake of readiness. One
 * failure does not hold up the later steps: a replica that cannot write can still serve. */
static bool run_round(struct certificate_secret *keeper, struct round *round, struct error *error)
{
    if (!trust_read(&keeper->trust, error)) {
        return false;
    }
    if (!read_secret(keeper, round, error) || !check_format(keeper, round, error)) {
        return error_wrap(error, "Secret %s/%s", keeper->options.namespace, keeper->options.secret);
    }
    bool sound =
        rotate(keeper, round, error) ||
        error_wrap(error, "Secret %s/%s", keeper->options.namespace, keeper->options.secret);
    if (round->lost_race || keeper->state.leaf.until_ms == 0) {
        return false;
    }
    struct error later;
    atomic_store(&keeper->authority_expiry_ms, keeper->state.signer.until_ms);
    sound &= trust_spread(&keeper->trust, round->keyring.authorities.chain, round->now,
                          &round->lost_race, sound ? error : &later);
    return !round->lost_race && serve(keeper, round->keyring.leaf, sound ? error : &later) && sound;
}

static int64_t keep(void *context)
{
    struct certificate_secret *keeper = context;
    struct round round = {.now = system_now()};
    struct error error;
    bool sound = run_round(keeper, &round, &error);
    arena_fini(&round.arena);
    trust_forget_reading(&keeper->trust);

    int64_t period_ms = rotation_period_ms(keeper->terms.lifetimes);
    if (sound) {
        trouble_end(&keeper->trouble, keeper->options.log,
                    "webhook certificates are in order again");
        keeper->retry_ms = 0;
        return period_ms;
    }
    /* Doubling, so that a fight with another writer of caBundle does not flood the server. */
    int64_t first_ms = round.lost_race ? RACE_RETRY_MS : FIRST_RETRY_MS;
    keeper->retry_ms = time_earlier(time_later(2 * keeper->retry_ms, first_ms), period_ms);
    if (!round.lost_race) {
        trouble_report(&keeper->trouble, keeper->options.log,
                       "cannot keep the webhook certificates", &error);
    }
    return keeper->retry_ms;
}

struct certificate_secret *certificate_secret_new(const struct certificate_secret_options *options,
                                                  struct error *error)
{
    struct certificate_secret *keeper = memory_new(sizeof *keeper);
    struct arena *arena = &keeper->arena;
    keeper->options = *options;
    keeper->terms.dns_name = arena_format(arena, "%s.%s.svc", options->service, options->namespace);
    keeper->terms.lifetimes = options->lifetimes;
    keeper->secrets_path = arena_format(arena, "/api/v1/namespaces/%s/secrets", options->namespace);
    keeper->secret_path = arena_format(arena, "%s/%s", keeper->secrets_path, options->secret);
    keeper->authority_expiry_ms = TIME_UNSET;
    trust_init(&keeper->trust, options->client, options->configuration, options->log);
    keeper->ticker = ticker_new(keep, keeper, error);
    if (keeper->ticker == NULL) {
        certificate_secret_free(keeper);
        return NULL;
    }
    return keeper;
}

void certificate_secret_free(struct certificate_secret *keeper)
{
    if (keeper == NULL) {
        return;
    }
    ticker_free(keeper->ticker);
    trust_fini(&keeper->trust);
    free(keeper->inspected_version);
    free(keeper->served_chain);
    arena_fini(&keeper->arena);
    free(keeper);
}

int64_t certificate_secret_authority_expiry_ms(struct certificate_secret *keeper)
{
    return atomic_load(&keeper->authority_expiry_ms);
}
