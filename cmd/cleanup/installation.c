#include "cmd/cleanup/installation.h"

#include "adapters/kube/installation.h"
#include "adapters/system/clock.h"
#include "adapters/system/signals.h"

#define LEASE_POLL_MS (SECOND_MS / 2)

static void pause_briefly(const struct cleanup *cleanup)
{
    const struct cluster_port *cluster = &cleanup->connection.ports.cluster;
    cluster->wait(cluster->self, system_now().monotonic_ms + LEASE_POLL_MS, (struct input_sink){0});
}

static bool wait_for_expiry(const struct cleanup *cleanup, struct leases first, struct error *error)
{
    int64_t until_ms = system_now().monotonic_ms + leases_expiry_wait_ms(first);
    while (system_now().monotonic_ms < until_ms) {
        CLEANUP(arena_fini) struct arena arena = {0};
        struct leases leases;
        bool forbidden = false;
        pause_briefly(cleanup);
        if (system_stop_requested()) {
            return error_set(error, "interrupted");
        }
        if (!installation_find_leases(cleanup->connection.client, &arena, &leases, &forbidden,
                                      error)) {
            return false;
        }
        const struct lease *lease = leases_find_renewed(first, leases);
        if (lease != NULL) {
            return error_set(error,
                             "an operator is running: %s holds the Lease %s/%s. Delete the "
                             "policies and let it undo them, or stop it first",
                             lease->holder, lease->namespace, ELECTION_LEASE_NAME);
        }
    }
    return true;
}

bool cleanup_check_leases(struct cleanup *cleanup, struct error *error)
{
    struct log_port log = cleanup->connection.ports.log;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct leases leases;
    bool forbidden = false;
    if (!installation_find_leases(cleanup->connection.client, &arena, &leases, &forbidden, error)) {
        return false;
    }
    if (forbidden) {
        LOG(log, LOG_WARNING,
            "no right to get leases, so cannot tell whether an operator is running",
            {"lease", ELECTION_LEASE_NAME});
    }
    for (size_t i = 0; i < leases.count; i++) {
        const struct lease *lease = &leases.items[i];
        if (lease->holder[0] != '\0') {
            LOG(log, LOG_WARNING,
                cleanup->acts ? "the Lease is held; waiting to see whether it is renewed"
                              : "the Lease is held; --yes refuses if its holder is still running",
                {"namespace", lease->namespace}, {"holder", lease->holder});
        }
    }
    return !cleanup->acts || wait_for_expiry(cleanup, leases, error);
}

static bool remove_orphans(struct cleanup *cleanup, const char *resource, struct error *error)
{
    struct kube_client *client = cleanup->connection.client;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct webhook_registrations orphans;
    bool forbidden = false;
    if (!installation_find_orphans(client, resource, &arena, &orphans, &forbidden, error)) {
        return error_wrap(error, "%s", resource);
    }
    if (forbidden) {
        LOG(cleanup->connection.ports.log, LOG_WARNING, "may not list these, so any of ours stay",
            {"resource", resource});
    }
    for (size_t i = 0; i < orphans.count; i++) {
        const struct webhook_registration *orphan = &orphans.items[i];
        if (cleanup->acts && !installation_delete_orphan(client, resource, orphan, error)) {
            return error_wrap(error, "deleting %s/%s", resource, orphan->name);
        }
        cleanup_report(cleanup,
                       arena_format(&arena, "delete %s/%s, which nothing is left to answer",
                                    resource, orphan->name));
    }
    return true;
}

bool cleanup_webhooks(struct cleanup *cleanup, struct error *error)
{
    return remove_orphans(cleanup, "validatingwebhookconfigurations", error) &&
           remove_orphans(cleanup, "mutatingwebhookconfigurations", error);
}
