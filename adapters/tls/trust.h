/* The API server's trust in the webhook's CAs: the caBundle of each webhook configuration. */
#pragma once

#include "adapters/kube/call.h"
#include "core/base/arena.h"
#include "core/base/instant.h"

/* Short, because a clean stop waits for the call in hand. */
#define TRUST_CALL_TIMEOUT_MS (3 * SECOND_MS)

enum {
    TRUST_CONFIGURATIONS = 3
};

struct trust {
    struct kube_client *client;
    struct log_port log;
    struct trust_configuration {
        const char *title;
        const char *path;
        bool optional; /* It may not exist, or not be ours to read. */
        struct kube_response reading;
    } configurations[TRUST_CONFIGURATIONS];
    char *bundle; /* What all were last seen to carry, or NULL. */
    int64_t since_ms;
    struct arena arena;
};

void trust_init(struct trust *trust, struct kube_client *client, const char *configuration,
                struct log_port log);
void trust_fini(struct trust *trust);

/* Reads the configurations. Fails only if the server does not answer. */
MUST_USE bool trust_read(struct trust *trust, struct error *error);
void trust_forget_reading(struct trust *trust);

/* For how long every webhook has been seen to carry this bundle, up to the present reading. */
int64_t trust_age_ms(const struct trust *trust, const char *bundle_pem, struct instant now);

/* Puts the bundle wherever the present reading lacks it. */
MUST_USE bool trust_spread(struct trust *trust, const char *bundle_pem, struct instant now,
                           bool *lost_race, struct error *error);

/* A write that names a version. Sets `*lost_race` if it failed because another came first. */
MUST_USE bool trust_write(struct kube_client *client, struct kube_call call, bool *lost_race,
                          struct error *error);
