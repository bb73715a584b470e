#include "cmd/connection.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "adapters/system/clock.h"
#include "adapters/system/signals.h"

bool connection_init(struct connection *connection, struct kube_source source,
                     const char *management_kubeconfig, struct log_port log,
                     struct metrics_port metrics, struct error *error)
{
    *connection = (struct connection){.client = kube_client_new(source, log, metrics, error)};
    if (connection->client == NULL) {
        return false;
    }
    struct utsname host = {0};
    (void)uname(&host);
    (void)snprintf(connection->identity, sizeof connection->identity, "%s_%016" PRIx64,
                   host.nodename, system_seed());
    connection->cluster = kube_cluster_new(connection->client, connection->identity);
    connection->ports = (struct loop_ports){
        .cluster = kube_cluster_port(connection->cluster),
        .clock = system_clock_port(),
        .events = kube_events_port(connection->cluster),
        .log = log,
    };
    system_catch_stop(kube_cluster_wake, connection->cluster);

    if (string_or_empty(management_kubeconfig)[0] == '\0') {
        return true;
    }
    connection->management =
        kube_client_new((struct kube_source){management_kubeconfig, NULL}, log, metrics, error);
    if (connection->management == NULL) {
        return error_wrap(error, "--management-kubeconfig");
    }
    kube_cluster_set_management(connection->cluster, connection->management);
    return true;
}

void connection_fini(struct connection *connection)
{
    if (connection->client != NULL) {
        system_catch_stop(NULL, NULL);
        kube_cluster_free(connection->cluster);
        kube_client_free(connection->client);
        kube_client_free(connection->management);
    }
    *connection = (struct connection){0};
}

void connection_wind_down(struct connection *connection, struct loop *loop)
{
    loop_stop(loop);
    while (!loop_has_stopped(loop)) {
        loop_turn(loop, TIME_NEVER);
    }
    kube_cluster_flush(connection->cluster);
}
