#include "adapters/tls/rotation/ca_bundle.h"

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/object/webhook_configuration.h"

static struct ca_bundle_configuration configuration_of(struct arena *arena, const char *kind,
                                                       const char *plural, const char *name,
                                                       bool optional)
{
    return (struct ca_bundle_configuration){
        .title = arena_format(arena, "%s %s", kind, name),
        .path = {"admissionregistration.k8s.io/v1", NULL, plural, arena_string(arena, name)},
        .optional = optional,
    };
}

void ca_bundle_init(struct ca_bundle *injector, struct kube_client *client,
                    const char *configuration, struct log_port log)
{
    *injector = (struct ca_bundle){.client = client, .log = log};
    struct arena *arena = &injector->arena;
    const char *placement = arena_format(arena, "%s-placement", configuration);
    injector->configurations[0] =
        configuration_of(arena, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations",
                         configuration, false);
    injector->configurations[1] =
        configuration_of(arena, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations",
                         placement, true);
    injector->configurations[2] = configuration_of(
        arena, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", placement, true);
}

void ca_bundle_fini(struct ca_bundle *injector)
{
    ca_bundle_forget_read(injector);
    free(injector->bundle);
    arena_fini(&injector->arena);
}

bool ca_bundle_read(struct ca_bundle *injector, struct error *error)
{
    for (size_t i = 0; i < CA_BUNDLE_CONFIGURATIONS; i++) {
        struct ca_bundle_configuration *configuration = &injector->configurations[i];
        struct api_request request =
            api_request_new(configuration->path, CA_BUNDLE_CALL_TIMEOUT_MS);
        if (!kube_request_sync(injector->client, request, &configuration->response, error) &&
            configuration->response.status == 0) {
            return error_wrap(error, "%s", configuration->title);
        }
    }
    return true;
}

void ca_bundle_forget_read(struct ca_bundle *injector)
{
    for (size_t i = 0; i < CA_BUNDLE_CONFIGURATIONS; i++) {
        kube_response_fini(&injector->configurations[i].response);
    }
}

/* Appends the patch that the configuration needs, if it needs one. */
static bool plan(const struct ca_bundle_configuration *configuration, const char *bundle_pem,
                 struct buffer *patch, struct error *error)
{
    const struct kube_response *response = &configuration->response;
    if (configuration->optional &&
        (response->status == HTTP_FORBIDDEN || response->status == HTTP_NOT_FOUND)) {
        return true;
    }
    return kube_response_check(response, error) &&
           webhook_configuration_patch(&response->body, bundle_pem, patch, error);
}

/* A configuration that does not exist has no admissions to fail. */
static bool all_carry(const struct ca_bundle *injector, const char *bundle_pem)
{
    for (size_t i = 0; i < CA_BUNDLE_CONFIGURATIONS; i++) {
        const struct ca_bundle_configuration *configuration = &injector->configurations[i];
        CLEANUP(buffer_fini) struct buffer patch = {0};
        struct error ignored;
        if (configuration->response.status != HTTP_NOT_FOUND &&
            (!plan(configuration, bundle_pem, &patch, &ignored) || patch.length > 0)) {
            return false;
        }
    }
    return true;
}

int64_t ca_bundle_age_ms(const struct ca_bundle *injector, const char *bundle_pem,
                         struct instant now)
{
    bool lasts = string_equal(injector->bundle, bundle_pem) && all_carry(injector, bundle_pem);
    return lasts ? now.monotonic_ms - injector->since_ms : 0;
}

bool ca_bundle_write(struct kube_client *client, struct api_request request, bool *lost_race,
                     struct error *error)
{
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    bool written = kube_request_sync(client, request, &response, error);
    *lost_race |= response.status == HTTP_CONFLICT;
    return written;
}

static bool fill_in(const struct ca_bundle *injector,
                    const struct ca_bundle_configuration *configuration, const char *bundle_pem,
                    bool *lost_race, struct error *error)
{
    CLEANUP(buffer_fini) struct buffer patch = {0};
    if (!plan(configuration, bundle_pem, &patch, error)) {
        return false;
    }
    if (patch.length == 0) {
        return true;
    }
    struct api_request request =
        api_request_with_body(api_request_new(configuration->path, CA_BUNDLE_CALL_TIMEOUT_MS),
                              "PATCH", MEDIA_STRATEGIC_PATCH, patch.bytes);
    if (!ca_bundle_write(injector->client, request, lost_race, error)) {
        return false;
    }
    LOG(injector->log, LOG_INFO, "caBundle filled in", {"configuration", configuration->title});
    return true;
}

bool ca_bundle_inject(struct ca_bundle *injector, const char *bundle_pem, struct instant now,
                      bool *lost_race, struct error *error)
{
    if (!all_carry(injector, bundle_pem)) {
        string_replace(&injector->bundle, NULL);
    } else if (!string_equal(injector->bundle, bundle_pem)) {
        string_replace(&injector->bundle, bundle_pem);
        injector->since_ms = now.monotonic_ms;
    }
    bool injected = true;
    for (size_t i = 0; i < CA_BUNDLE_CONFIGURATIONS; i++) {
        const struct ca_bundle_configuration *configuration = &injector->configurations[i];
        struct error cause;
        if (!fill_in(injector, configuration, bundle_pem, lost_race, &cause) && injected) {
            injected = error_set(error, "%s: %s", configuration->title, cause.message);
        }
    }
    return injected;
}
