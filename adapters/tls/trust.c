#include "adapters/tls/trust.h"

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/object/webhook_configuration.h"

static struct trust_configuration configuration_of(struct arena *arena, const char *kind,
                                                   const char *plural, const char *name,
                                                   bool optional)
{
    return (struct trust_configuration){
        .title = arena_format(arena, "%s %s", kind, name),
        .path = arena_format(arena, "/apis/admissionregistration.k8s.io/v1/%s/%s", plural, name),
        .optional = optional,
    };
}

void trust_init(struct trust *trust, struct kube_client *client, const char *configuration,
                struct log_port log)
{
    *trust = (struct trust){.client = client, .log = log};
    struct arena *arena = &trust->arena;
    const char *placement = arena_format(arena, "%s-placement", configuration);
    trust->configurations[0] =
        configuration_of(arena, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations",
                         configuration, false);
    trust->configurations[1] = configuration_of(arena, "ValidatingWebhookConfiguration",
                                                "validatingwebhookconfigurations", placement, true);
    trust->configurations[2] = configuration_of(arena, "MutatingWebhookConfiguration",
                                                "mutatingwebhookconfigurations", placement, true);
}

void trust_fini(struct trust *trust)
{
    trust_forget_reading(trust);
    free(trust->bundle);
    arena_fini(&trust->arena);
}

bool trust_read(struct trust *trust, struct error *error)
{
    for (size_t i = 0; i < TRUST_CONFIGURATIONS; i++) {
        struct trust_configuration *configuration = &trust->configurations[i];
        struct kube_call call = {"GET", configuration->path, .timeout_ms = TRUST_CALL_TIMEOUT_MS};
        if (!kube_call(trust->client, &call, &configuration->reading, error)) {
            return error_wrap(error, "%s", configuration->title);
        }
    }
    return true;
}

void trust_forget_reading(struct trust *trust)
{
    for (size_t i = 0; i < TRUST_CONFIGURATIONS; i++) {
        kube_response_fini(&trust->configurations[i].reading);
    }
}

/* Appends the patch that the configuration needs, if it needs one. */
static bool plan(const struct trust_configuration *configuration, const char *bundle_pem,
                 struct buffer *patch, struct error *error)
{
    const struct kube_response *reading = &configuration->reading;
    if (configuration->optional &&
        (reading->status == HTTP_FORBIDDEN || reading->status == HTTP_NOT_FOUND)) {
        return true;
    }
    return kube_response_check(reading, error) &&
           webhook_configuration_patch(&reading->body, bundle_pem, patch, error);
}

/* A configuration that does not exist has no admissions to fail. */
static bool all_carry(const struct trust *trust, const char *bundle_pem)
{
    for (size_t i = 0; i < TRUST_CONFIGURATIONS; i++) {
        const struct trust_configuration *configuration = &trust->configurations[i];
        CLEANUP(buffer_fini) struct buffer patch = {0};
        struct error ignored;
        if (configuration->reading.status != HTTP_NOT_FOUND &&
            (!plan(configuration, bundle_pem, &patch, &ignored) || patch.length > 0)) {
            return false;
        }
    }
    return true;
}

int64_t trust_age_ms(const struct trust *trust, const char *bundle_pem, struct instant now)
{
    bool lasts = text_equal(trust->bundle, bundle_pem) && all_carry(trust, bundle_pem);
    return lasts ? now.monotonic_ms - trust->since_ms : 0;
}

bool trust_write(struct kube_client *client, struct kube_call call, bool *lost_race,
                 struct error *error)
{
    call.timeout_ms = TRUST_CALL_TIMEOUT_MS;
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    if (!kube_call(client, &call, &response, error)) {
        return false;
    }
    *lost_race |= response.status == HTTP_CONFLICT;
    return kube_response_check(&response, error);
}

static bool fill_in(const struct trust *trust, const struct trust_configuration *configuration,
                    const char *bundle_pem, bool *lost_race, struct error *error)
{
    CLEANUP(buffer_fini) struct buffer patch = {0};
    if (!plan(configuration, bundle_pem, &patch, error)) {
        return false;
    }
    if (patch.length == 0) {
        return true;
    }
    struct kube_call call = {"PATCH", configuration->path, .content_type = MEDIA_STRATEGIC_PATCH,
                             .body = patch.bytes};
    if (!trust_write(trust->client, call, lost_race, error)) {
        return false;
    }
    LOG(trust->log, LOG_INFO, "caBundle filled in", {"configuration", configuration->title});
    return true;
}

bool trust_spread(struct trust *trust, const char *bundle_pem, struct instant now, bool *lost_race,
                  struct error *error)
{
    if (!all_carry(trust, bundle_pem)) {
        text_replace(&trust->bundle, NULL);
    } else if (!text_equal(trust->bundle, bundle_pem)) {
        text_replace(&trust->bundle, bundle_pem);
        trust->since_ms = now.monotonic_ms;
    }
    bool spread = true;
    for (size_t i = 0; i < TRUST_CONFIGURATIONS; i++) {
        const struct trust_configuration *configuration = &trust->configurations[i];
        struct error cause;
        if (!fill_in(trust, configuration, bundle_pem, lost_race, &cause) && spread) {
            spread = error_set(error, "%s: %s", configuration->title, cause.message);
        }
    }
    return spread;
}
