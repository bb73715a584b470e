/* Which list of nodes a leader acts on, when it finds no Lease. */
#include <criterion/criterion.h>

#include "adapters/codec/object/object_json.h"
#include "adapters/memory/client.h"
#include "adapters/memory/discard.h"
#include "cmd/loop.h"
#include "test/support/fake_lease.h"

static struct cluster_port memory;
static bool nodes_may_lag;
static size_t writes[2];                /* By whether the nodes might have lagged. */
static enum kind unlisted = KIND_COUNT; /* Its list is never answered. */
static enum kind absent = KIND_COUNT;   /* Its list gets a 404. */

static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    nodes_may_lag = kind == KIND_NODE ? may_lag : nodes_may_lag;
    if (kind != unlisted && kind != absent) {
        memory.sync(self, kind, may_lag);
    }
}

static void count_and_send(void *self, const struct request *request)
{
    if (request->type != REQUEST_GET_LEASE && request->type != REQUEST_PUT_LEASE) {
        writes[nodes_may_lag]++;
    }
    memory.send(self, request);
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    static bool refused;
    if (absent != KIND_COUNT && nodes_may_lag && !refused) {
        refused = true;
        sink.accept(sink.context, &(struct input){.type = INPUT_KIND_ABSENT, .kind = absent});
    }
    memory.wait(self, deadline_ms, sink);
}

static void put(struct memory_cluster *cluster, enum kind kind, const char *finalizer, json_t *spec)
{
    json_auto_t *json = json_pack("{s{ss s[s*]} so}", "metadata", "name", "p", "finalizers",
                                  finalizer, "spec", spec);
    struct object *object = NULL;
    struct error error;
    cr_assert(object_from_json(kind, json, SCHEMA_STRICT, &object, &error), "%s", error.message);
    memory_cluster_put_object(cluster, object);
    object_release(object);
}

static void lead(const char *policy_finalizer, const char *config_finalizer)
{
    struct memory_cluster *cluster = memory_cluster_new();
    struct memory_clock clock = {{.wall_ms = DAY_MS}};
    struct memory_client *client = memory_client_new(cluster, &clock);
    CLEANUP(fake_lease_fini) struct fake_lease lease = {0};
    fake_lease_serve(&lease, cluster);
    put(cluster, KIND_POLICY, policy_finalizer,
        json_pack("{s{ss} s{s{ss ss}}}", "condition", "type", "Broken", "remediations", "taint",
                  "key", "broken", "effect", "NoSchedule"));
    put(cluster, KIND_CONFIG, config_finalizer, json_object());
    memory = memory_client_port(client);
    struct loop_ports ports = {{memory.self, sync_kind, count_and_send, wait_for_input},
                               memory_clock_port(&clock),
                               discard_events_port(),
                               discard_log_port()};
    struct loop *loop = loop_new(&(struct engine_options){.node_writes_max = 1},
                                 &(struct election_options){"default", "me", 1}, ports);
    while (clock.now.monotonic_ms < MINUTE_MS) {
        loop_turn(loop, MINUTE_MS);
    }
    loop_free(loop);
    memory_client_free(client);
    memory_cluster_free(cluster);
}

Test(loop, the_first_operator_starts_from_the_cache)
{
    lead(NULL, NULL);
    cr_assert(writes[true] > 0 && writes[false] == 0);
}

Test(loop, a_finalizer_shows_a_predecessor_whose_lease_is_gone)
{
    lead(POLICY_FINALIZER, NULL);
    cr_assert(writes[true] == 0 && writes[false] > 0);
}

Test(loop, a_finalizer_on_a_node_config_shows_one_too)
{
    lead(NULL, CONFIG_FINALIZER);
    cr_assert(writes[true] == 0 && writes[false] > 0);
}

Test(loop, a_kind_that_cannot_be_listed_may_hide_a_predecessor_but_stops_no_write)
{
    unlisted = KIND_MAINTENANCE;
    lead(NULL, NULL);
    cr_assert(writes[true] == 0 && writes[false] > 0);
}

Test(loop, a_404_may_hide_one_too_since_a_proxy_in_trouble_gives_it)
{
    absent = KIND_MAINTENANCE;
    lead(NULL, NULL);
    cr_assert(writes[true] == 0 && writes[false] > 0);
}
