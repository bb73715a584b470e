#include "cmd/run/publisher.h"

#include "core/view.h"

#define NODE_INTERVAL_MS (SECOND_MS / 4)
/* A snapshot visits every node, which must not delay the taint that the change calls for. */
#define NODE_DELAY_MS 20

int64_t publisher_update(struct publisher *publisher, struct engine *engine, int64_t now_ms)
{
    int64_t due_ms = TIME_NEVER;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (view_kind_is_synced(engine, kind) != publisher->synced[kind]) {
            due_ms = now_ms;
        } else if (view_revision(engine, kind) != publisher->revisions[kind]) {
            if (kind == KIND_NODE && !publisher->nodes_changed) {
                publisher->nodes_changed = true;
                publisher->quiet_until_ms =
                    max_i64(publisher->quiet_until_ms, now_ms + NODE_DELAY_MS);
            }
            due_ms = min_i64(due_ms, kind == KIND_NODE ? publisher->quiet_until_ms : now_ms);
        }
    }
    if (due_ms > now_ms) {
        snapshot_store_collect(publisher->snapshots);
        return due_ms;
    }
    snapshot_store_publish(publisher->snapshots, view_snapshot(engine));
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        publisher->synced[kind] = view_kind_is_synced(engine, kind);
        publisher->revisions[kind] = view_revision(engine, kind);
    }
    publisher->nodes_changed = false;
    publisher->quiet_until_ms = now_ms + NODE_INTERVAL_MS;
    return TIME_NEVER;
}
