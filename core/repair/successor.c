#include "core/repair/successor.h"

#include "core/repair/slow_start.h"

static const char *const POOL_LABELS[] = {
    "karpenter.sh/nodepool",         "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",
};

const char *node_pool_label(const struct node *node, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(POOL_LABELS); i++) {
        const char *value = labels_get(node->labels, POOL_LABELS[i]);
        if (value != NULL) {
            return arena_format(arena, "%s=%s", POOL_LABELS[i], value);
        }
    }
    return "";
}

static bool is_in_pool(const struct node *node, const char *pool)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    return string_equal(node_pool_label(node, &arena), pool);
}

const struct cached_node *machine_repair_node(const struct repair_host *host,
                                              const struct status_machine_repair *entry)
{
    const struct cached_node *node = node_store_find(host->nodes, entry->node);
    return node != NULL && string_equal(node->node->uid, entry->uid) ? node : NULL;
}

static bool is_taken(struct status_machine_repairs entries, const struct node *node)
{
    for (size_t i = 0; i < entries.count; i++) {
        if (string_equal(entries.items[i].successor, node->name)) {
            return true;
        }
    }
    return false;
}

/* The oldest of the owner's nodes that has joined the pool since the repair was admitted. */
static const struct cached_node *find_successor(const struct repair_host *host,
                                                const struct repair_owner *owner,
                                                struct status_machine_repairs entries,
                                                const struct status_machine_repair *entry)
{
    const struct cached_node *oldest = NULL;
    for (size_t i = 0; i < host->nodes->entries.count; i++) {
        const struct cached_node *cached = node_store_at(host->nodes, i);
        const struct node *node = cached->node;
        /* The two times are from different clocks. A name that is used again needs neither. */
        bool is_new = node->created_ms >= entry->since_ms || string_equal(node->name, entry->node);
        if (is_new && (oldest == NULL || node->created_ms < oldest->node->created_ms) &&
            is_in_pool(node, entry->pool) && !is_taken(entries, node) &&
            repair_owner_claim(host, owner, cached).selected) {
            oldest = cached;
        }
    }
    return oldest;
}

void successor_judge(const struct repair_host *host, const struct repair_owner *owner,
                     struct status_machine_repairs entries, struct status_machine_repair *entry,
                     int64_t now_ms)
{
    if (entry->deleted_ms == TIME_UNSET) {
        entry->deleted_ms = now_ms - now_ms % SECOND_MS;
    }
    const struct cached_node *successor = node_store_find(host->nodes, entry->successor);
    if (successor == NULL) {
        successor = find_successor(host, owner, entries, entry);
        entry->successor = successor != NULL ? successor->node->name : "";
    }
    struct repair_claim claim = repair_owner_claim(host, owner, successor);
    if (successor != NULL && claim.healthy && !successor->node->unschedulable) {
        int64_t since_ms = repair_claim_healthy_since_ms(
            &claim, max_i64(successor->node->created_ms, entry->since_ms), now_ms);
        entry->outcome =
            now_ms >= since_ms + owner->steps->verify_ms ? MACHINE_REPAIR_SUCCEEDED : "";
    } else if (claim.tainted || now_ms >= entry->deleted_ms + SUCCESSOR_TIMEOUT_MS) {
        entry->outcome = MACHINE_REPAIR_FAILED;
    }
}

bool successor_is_contested(const struct repair_host *host, struct status_machine_repairs entries,
                            const struct status_machine_repair *entry, int64_t now_ms)
{
    const struct cached_node *successor = node_store_find(host->nodes, entry->successor);
    int64_t earliest_ms = now_ms - SECOND_MS; /* An entry that is yet to be made. */
    for (size_t i = 0; i < entries.count; i++) {
        if (machine_repair_is_open(&entries.items[i])) {
            earliest_ms = min_i64(earliest_ms, entries.items[i].since_ms);
        }
    }
    return successor != NULL && successor->node->created_ms >= earliest_ms;
}

const struct cached_node *successor_placeholder(const struct repair_host *host,
                                                const struct repair_owner *owner,
                                                const struct status_machine_repair *entry)
{
    const struct cached_node *successor = node_store_find(host->nodes, entry->successor);
    if (!machine_repair_is_open(entry) || machine_repair_node(host, entry) != NULL ||
        (successor != NULL && node_is_ready(successor->node))) {
        return NULL;
    }
    const struct cached_node *any = NULL;
    for (size_t i = 0; i < host->nodes->entries.count; i++) {
        const struct cached_node *cached = node_store_at(host->nodes, i);
        bool in_pool = is_in_pool(cached->node, entry->pool);
        if ((in_pool || any == NULL) && repair_owner_claim(host, owner, cached).selected) {
            any = cached;
            if (in_pool) {
                break;
            }
        }
    }
    return any;
}
