#include "cmd/serve/flags.h"

#include "adapters/http/server.h"
#include "core/model/duration.h"
#include "core/model/syntax.h"

/* An idle loop turns once a second. */
#define STALL_MIN_MS (2 * SECOND_MS)

/* X.509 counts whole seconds, and a rotation takes several steps. */
#define LIFETIME_MIN_MS (10 * SECOND_MS)

#define AT(member) .offset = offsetof(struct serve_flags, member)

const struct flag SERVE_FLAGS[] = {
    {"health-probe-bind-address", AT(health_address), .placeholder = "ADDRESS", .fallback = ":8081",
     .help = "Where to serve /healthz and /readyz. 0 is off."},
    {"health-stall-timeout", NULL, FLAG_DURATION, AT(stall_ms), .placeholder = "DURATION",
     .fallback = "30s", .help = "/healthz fails once the main loop has not turned for this long."},
    {"metrics-bind-address", AT(metrics_address), .placeholder = "ADDRESS", .fallback = "0",
     .help = "Where to serve /metrics, such as :8443. 0 is off."},
    {"metrics-secure", NULL, FLAG_BOOL, AT(metrics_secure), .fallback = "true",
     .help = "Serve metrics over HTTPS, and only to users who may get /metrics."},
    {"metrics-cert-path", AT(metrics_files.folder), .placeholder = "FOLDER",
     .help = "The folder of the metrics certificate. Without it, one is self-signed."},
    {"metrics-cert-name", AT(metrics_files.chain_name), .placeholder = "FILE",
     .fallback = "tls.crt", .help = "The metrics certificate's file in that folder."},
    {"metrics-cert-key", AT(metrics_files.key_name), .placeholder = "FILE", .fallback = "tls.key",
     .help = "The metrics key's file in that folder."},
    {"webhook-bind-address", AT(webhook_address), .placeholder = "ADDRESS",
     .help = "Where to serve the webhooks: :9443 if they have a certificate flag, else 0, which is "
             "off."},
    {"webhook-cert-path", AT(webhook_files.folder), .placeholder = "FOLDER",
     .help = "The folder of the webhook certificate, which is reloaded when it changes."},
    {"webhook-cert-name", AT(webhook_files.chain_name), .placeholder = "FILE",
     .fallback = "tls.crt", .help = "The webhook certificate's file in that folder."},
    {"webhook-cert-key", AT(webhook_files.key_name), .placeholder = "FILE", .fallback = "tls.key",
     .help = "The webhook key's file in that folder."},
    {"webhook-cert-secret", AT(secret), .placeholder = "NAME",
     .help =
         "Make and rotate a CA and a certificate, keep them in this Secret, and fill in caBundle."},
    {"webhook-namespace", AT(namespace), .placeholder = "NAME",
     .help = "The namespace of that Secret and of the Service, if not the pod's."},
    {"webhook-service", AT(service), .placeholder = "NAME", .fallback = "node-warden-webhook",
     .help = "The Service that the certificate is for."},
    {"webhook-configuration", AT(configuration), .placeholder = "NAME", .fallback = "node-warden",
     .help = "The webhook configuration that gets the caBundle, as do any named NAME-placement."},
    {"webhook-cert-lifetime", NULL, FLAG_DURATION, AT(lifetimes.leaf_ms), .placeholder = "DURATION",
     .fallback = "2160h",
     .help = "How long each certificate lasts. It is replaced when a third is left."},
    {"webhook-ca-lifetime", NULL, FLAG_DURATION, AT(lifetimes.authority_ms),
     .placeholder = "DURATION", .fallback = "43800h",
     .help = "How long each CA lasts. It is replaced when a third is left."},
    {0},
};

static bool check_at_least(const char *flag, int64_t duration_ms, int64_t min_ms,
                           struct error *error)
{
    return duration_ms >= min_ms ||
           error_set(error, "--%s: must be at least %s", flag, duration_format(min_ms).text);
}

static bool check_name(const char *flag, const char *name, struct error *error)
{
    return name == NULL || syntax_check_subdomain(name, error) || error_wrap(error, "--%s", flag);
}

static bool settle_webhook(struct serve_flags *flags, struct error *error)
{
    if (flags->secret != NULL && flags->webhook_files.folder != NULL) {
        return error_set(error,
                         "give either --webhook-cert-secret or --webhook-cert-path, not both");
    }
    bool has_certificate = flags->secret != NULL || flags->webhook_files.folder != NULL;
    if (flags->webhook_address == NULL) {
        flags->webhook_address = has_certificate ? ":9443" : "0";
    }
    if (!has_certificate && !http_address_is_off(flags->webhook_address)) {
        return error_set(
            error, "--webhook-bind-address needs --webhook-cert-secret or --webhook-cert-path");
    }
    return check_name("webhook-cert-secret", flags->secret, error) &&
           check_name("webhook-namespace", flags->namespace, error) &&
           check_name("webhook-service", flags->service, error) &&
           check_name("webhook-configuration", flags->configuration, error);
}

/* Go's flags have no way to be unset but "", so templates pass that. */
static void unset_if_empty(const char **text)
{
    *text = string_equal(*text, "") ? NULL : *text;
}

/* A Deployment's arguments must still work with --dry-run added, so these are not errors. */
static void disable_writers(struct serve_flags *flags, struct log_port log)
{
    if (flags->secret != NULL) {
        LOG(log, LOG_WARNING, "dry run: webhooks are off, as their certificate Secret is a write",
            {0});
        flags->secret = NULL;
        flags->webhook_address = "0";
    }
    if (flags->metrics_secure && !http_address_is_off(flags->metrics_address)) {
        LOG(log, LOG_WARNING, "dry run: secure metrics are off, as a TokenReview is not a read",
            {0});
        flags->metrics_address = "0";
    }
}

bool serve_flags_settle(struct serve_flags *flags, bool dry_run, struct log_port log,
                        struct error *error)
{
    unset_if_empty(&flags->metrics_files.folder);
    unset_if_empty(&flags->webhook_files.folder);
    unset_if_empty(&flags->secret);
    unset_if_empty(&flags->namespace);
    if (dry_run) {
        disable_writers(flags, log);
    }
    struct rotation_lifetimes lifetimes = flags->lifetimes;
    return settle_webhook(flags, error) &&
           check_at_least("health-stall-timeout", flags->stall_ms, STALL_MIN_MS, error) &&
           check_at_least("webhook-cert-lifetime", lifetimes.leaf_ms, LIFETIME_MIN_MS, error) &&
           check_at_least("webhook-ca-lifetime", lifetimes.authority_ms, lifetimes.leaf_ms, error);
}
