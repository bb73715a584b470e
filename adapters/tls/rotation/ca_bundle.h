/* Injects the webhook's CAs into the caBundle of each webhook configuration. */
#pragma once

#include "adapters/kube/request_sync.h"
#include "core/base/arena.h"
#include "core/base/instant.h"

/* Short, because a clean stop waits for the call in hand. */
#define CA_BUNDLE_CALL_TIMEOUT_MS (3 * SECOND_MS)

enum {
    CA_BUNDLE_CONFIGURATIONS = 3
};

struct ca_bundle {
    struct kube_client *client;
    struct log_port log;
    struct ca_bundle_configuration {
        const char *title;
        struct api_path path;
        bool optional; /* May be missing, or forbidden to us. */
        struct kube_response response;
    } configurations[CA_BUNDLE_CONFIGURATIONS];
    char *bundle; /* The one that all were last seen to carry, or NULL. */
    int64_t since_ms;
    struct arena arena;
};

void ca_bundle_init(struct ca_bundle *injector, struct kube_client *client,
                    const char *configuration, struct log_port log);
void ca_bundle_fini(struct ca_bundle *injector);

/* Reads the configurations. Fails only if the server does not answer. */
MUST_USE bool ca_bundle_read(struct ca_bundle *injector, struct error *error);
void ca_bundle_forget_read(struct ca_bundle *injector);

/* For how long every webhook has been seen to carry this bundle, up to the last read. */
int64_t ca_bundle_age_ms(const struct ca_bundle *injector, const char *bundle_pem,
                         struct instant now);

/* Puts the bundle wherever the last read lacks it. */
MUST_USE bool ca_bundle_inject(struct ca_bundle *injector, const char *bundle_pem,
                               struct instant now, bool *lost_race, struct error *error);

/* A write that names a version. Sets `*lost_race` if it failed because another came first. */
MUST_USE bool ca_bundle_write(struct kube_client *client, struct api_request request,
                              bool *lost_race, struct error *error);
