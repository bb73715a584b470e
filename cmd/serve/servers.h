/* The three servers of `run` and `webhook`: metrics, admission and probes. Any may be off. */
#pragma once

#include "adapters/http/authn_authz.h"
#include "adapters/http/health.h"
#include "adapters/http/placement_webhooks.h"
#include "adapters/metrics/registry.h"
#include "adapters/tls/rotation/certificate_secret.h"
#include "cmd/serve/flags.h"

/* Must not move. Whatever is NULL is off, so zeroed servers may be stopped and finished too. */
struct servers {
    struct serve_flags flags;
    struct log_port log;
    struct arena arena;

    struct metrics_registry *registry;
    struct metrics_port metrics;
    int64_t started_ms;
    struct tls_identity *metrics_identity; /* Only if it does not share the webhook's. */
    struct certificate_files *metrics_files;
    struct authn_authz *metrics_auth;
    struct http_server *metrics_server;

    struct tls_identity *webhook_identity;
    struct certificate_files *webhook_files; /* One of these two keeps the identity. */
    struct certificate_secret *webhook_secret;
    struct snapshot_store *snapshots;
    struct placement_cache placement_cache;
    struct http_server *webhook_server;

    struct health health; /* The owner reports its turns, its first sync and its stop here. */
    struct http_server *probe_server;
};

/* Before any thread is started. It opens nothing, but `metrics` measures from now on. */
void servers_init(struct servers *servers, struct serve_flags flags, struct log_port log);

/* After the last use of `metrics`. */
void servers_fini(struct servers *servers);

/* `client` is NULL if there is no cluster. It needs servers_stop even after a failure. */
MUST_USE bool servers_start(struct servers *servers, struct kube_client *client,
                            struct error *error);

/* Finishes the requests in hand and closes the servers. Call it once, on the loop's thread, before
 * the engine and the client are freed. */
void servers_stop(struct servers *servers);

/* Brings the gauge of when each certificate expires up to date. */
void servers_measure_certificates(const struct servers *servers);
