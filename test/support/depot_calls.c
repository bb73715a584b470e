/* How the depot answers each verb, with the API server's preconditions. */
#include <inttypes.h>
#include <string.h>

#include "test/support/depot.h"

enum {
    POD_GRACE_S = 30
};

/* One is irregular, so that only discovery can find it. */
static const char *const PLURALS[WARE_KIND_COUNT] = {"pods", "reboottemplates", "rebootings",
                                                     "machines", "machinedeployments"};

static struct reply replied(enum outcome outcome, const char *message)
{
    return (struct reply){
        .outcome = outcome, .message = message, .answer = {.next_page = "", .plural = ""}};
}

/* WARE_KIND_COUNT if it is not served there. */
static enum ware_kind kind_at(const struct depot *depot, const struct call *call)
{
    const char *const apis[WARE_KIND_COUNT] = {"v1", DEPOT_REMEDIATION_API, DEPOT_REMEDIATION_API,
                                               depot->machine_api, depot->machine_api};
    const struct place *place = &call->place;
    for (enum ware_kind kind = 0; kind < WARE_KIND_COUNT; kind++) {
        bool named = call->verb == VERB_DISCOVER ? text_equal(place->kind, WARE_KINDS[kind])
                                                 : text_equal(place->plural, PLURALS[kind]);
        if (named && !depot->unserved[kind] && text_equal(place->api_version, apis[kind]) &&
            place->management == (kind == WARE_MACHINE || kind == WARE_DEPLOYMENT)) {
            return kind;
        }
    }
    return WARE_KIND_COUNT;
}

static const char *value_in(const char *selector)
{
    const char *sign = strchr(selector, '=');
    return sign != NULL ? sign + 1 : NULL;
}

static struct reply list_node(const struct depot *depot, const struct call *call,
                              struct arena *arena)
{
    struct reply reply = replied(OUTCOME_DONE, "");
    const struct node *node = memory_cluster_node(depot->cluster, value_in(call->field_selector));
    if (node != NULL) {
        struct item item = depot_blank_item();
        item.name = node->name;
        item.uid = node->uid;
        item.version = node->version;
        item = item_copy(arena, &item);
        *ARENA_APPEND(arena, &reply.answer.items) = item;
    }
    return reply;
}

static bool is_listed(const struct ware *ware, const struct call *call, struct arena *arena)
{
    const char *selector = call->label_selector;
    if (selector != NULL) {
        const char *key = arena_text_sized(arena, selector, strcspn(selector, "="));
        const char *value = pairs_get(ware->item.labels, key);
        return value != NULL &&
               (value_in(selector) == NULL || text_equal(value, value_in(selector)));
    }
    assert(ware->kind != WARE_POD || call->field_selector != NULL); /* Never the cluster's. */
    return call->field_selector == NULL || text_equal(ware->host, value_in(call->field_selector));
}

/* The server would show every page as of the first. These are fresh, which promises less. */
static struct reply list(const struct depot *depot, enum ware_kind kind, const struct call *call,
                         struct arena *arena)
{
    struct reply reply = replied(OUTCOME_DONE, "");
    struct items *items = &reply.answer.items;
    for (size_t i = 0; i < depot->wares[kind].count; i++) {
        const struct ware *ware = depot->wares[kind].items[i];
        if ((call->page != NULL && strcmp(ware->item.name, call->page) <= 0) ||
            !is_listed(ware, call, arena)) {
            continue;
        }
        if (items->count > 0 && items->count == depot->page_size) {
            reply.answer.next_page = items->items[items->count - 1].name;
            break;
        }
        *ARENA_APPEND(arena, items) = ware->item;
    }
    return reply;
}

static struct reply create(struct depot *depot, enum ware_kind kind, const struct call *call)
{
    if (depot_find(depot, kind, call->name) != NULL) {
        return replied(OUTCOME_CONFLICT, "409: it already exists");
    }
    struct call kept = call_copy(&depot->arena, call);
    struct ware *ware = depot_add(depot, kind, call->name);
    ware->item.annotations = kept.annotations;
    *ARENA_APPEND(&depot->arena, &ware->item.owners) = kept.owner;
    depot_report(depot, "%s %s is created", WARE_KINDS[kind], call->name);
    return replied(OUTCOME_DONE, "");
}

static struct reply patch(struct depot *depot, struct ware *ware, const struct call *call)
{
    struct item *item = &ware->item;
    if (!text_equal(call->version, item->version)) {
        return replied(OUTCOME_CONFLICT, "409: the object has been modified");
    }
    struct call kept = call_copy(&depot->arena, call);
    item->labels = pairs_patched(&depot->arena, item->labels, kept.labels);
    item->annotations = pairs_patched(&depot->arena, item->annotations, kept.annotations);
    depot_touch(depot, ware);
    if (call->sets_replicas) {
        item->generation += item->replicas != call->replicas;
        item->replicas = call->replicas;
        depot_report(depot, "%s is set to %" PRId64 " replicas", item->name, item->replicas);
    } else {
        bool marked = pairs_find(item->annotations, DEPOT_DELETE_MACHINE) != NULL;
        depot_report(depot, "Machine %s is %s", item->name, marked ? "marked" : "unmarked");
    }
    return replied(OUTCOME_DONE, "");
}

static struct reply remove_ware(struct depot *depot, struct ware *ware, const struct call *call)
{
    if (!text_equal(call->uid, ware->item.uid)) {
        return replied(OUTCOME_CONFLICT, "409: precondition failed");
    }
    if (call->verb == VERB_EVICT && ware->guarded && !item_is_deleting(&ware->item)) {
        return replied(OUTCOME_REJECTED, "429: The disruption budget web needs 1 healthy pods");
    }
    const char *verb = call->verb == VERB_EVICT ? "evicted" : "deleted";
    if (ware->kind == WARE_POD) {
        int64_t own_s = ware->item.grace_s != ITEM_ABSENT ? ware->item.grace_s : POD_GRACE_S;
        int64_t grace_s = call->sets_grace ? call->grace_s : own_s;
        depot_delete(depot, ware, grace_s);
        depot_report(depot, "Pod %s is %s with %" PRId64 "s", call->name, verb, grace_s);
    } else {
        depot_delete(depot, ware, 0);
        depot_report(depot, "%s %s is %s", WARE_KINDS[ware->kind], call->name, verb);
    }
    return replied(OUTCOME_DONE, "");
}

static struct reply answer_by_name(struct depot *depot, enum ware_kind kind,
                                   const struct call *call, struct arena *arena)
{
    struct ware *ware = depot_find(depot, kind, call->name);
    if (ware == NULL || !text_equal(call->place.namespace, ware->item.namespace)) {
        return replied(OUTCOME_GONE, "404: not found");
    }
    if (call->verb == VERB_GET) {
        struct reply reply = replied(OUTCOME_DONE, "");
        *ARENA_APPEND(arena, &reply.answer.items) = ware->item;
        return reply;
    }
    return call->verb == VERB_PATCH ? patch(depot, ware, call) : remove_ware(depot, ware, call);
}

struct reply depot_answer(void *self, const struct call *call, struct arena *arena)
{
    struct depot *depot = self;
    if (text_equal(call->place.plural, "nodes")) {
        return list_node(depot, call, arena);
    }
    enum ware_kind kind = kind_at(depot, call);
    if (kind == WARE_KIND_COUNT) {
        return replied(OUTCOME_GONE, "404: the server could not find the requested resource");
    }
    if (call->verb == VERB_DISCOVER) {
        struct reply reply = replied(OUTCOME_DONE, "");
        reply.answer.plural = PLURALS[kind];
        return reply;
    }
    if (depot->forbidden[kind]) {
        return (struct reply){.outcome = OUTCOME_REJECTED,
                              .forbidden = true,
                              .message = "403: forbidden",
                              .answer = {.next_page = "", .plural = ""}};
    }
    if (call->verb == VERB_LIST) {
        return list(depot, kind, call, arena);
    }
    return call->verb == VERB_CREATE ? create(depot, kind, call)
                                     : answer_by_name(depot, kind, call, arena);
}
