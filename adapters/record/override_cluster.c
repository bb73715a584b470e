#include "adapters/record/override_cluster.h"

static void on_live_input(void *context, const struct input *input)
{
    const struct override_cluster *cluster = context;
    overrides_pass(cluster->overrides, input, cluster->sink);
}

static void sync_kind(void *self, enum kind kind)
{
    const struct override_cluster *cluster = self;
    cluster->live.sync(cluster->live.self, kind);
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct override_cluster *cluster = self;
    cluster->sink = sink;
    cluster->live.wait(cluster->live.self, deadline_ms,
                       (struct input_sink){cluster, on_live_input});
}

struct cluster_port override_cluster_port(struct override_cluster *cluster)
{
    return (struct cluster_port){.self = cluster, .sync = sync_kind, .wait = wait_for_input};
}
