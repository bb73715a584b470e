#include "core/repair/steps/machine.h"

#include "core/model/syntax.h"

#define LABEL_CLUSTER CLUSTER_API_PREFIX "cluster-name"
#define LABEL_CONTROL_PLANE CLUSTER_API_PREFIX "control-plane"

static const char *const API_VERSIONS[] = {CLUSTER_API_PREFIX "v1beta2",
                                           CLUSTER_API_PREFIX "v1beta1"};

void machine_blocker_report(struct repair *repair, struct machine_blocker blocker)
{
    if (blocker.kind >= MACHINE_BLOCKER_FIXABLE) {
        repair_block(repair, "%s", blocker.message);
    } else {
        repair_requeue_after(repair, POLL_SOON_MS, "waiting while %s", blocker.message);
    }
}

bool machine_locate(struct repair *repair, const char *namespace, struct resource_ref *machines)
{
    *machines = (struct resource_ref){0};
    for (size_t i = 0; i < COUNT_OF(API_VERSIONS) && machines->plural == NULL; i++) {
        *machines = (struct resource_ref){true, API_VERSIONS[i], "Machine", .namespace = namespace};
        if (!repair_discover(repair, machines)) {
            return false;
        }
    }
    return true;
}

struct machine_blocker machine_unserved(void)
{
    return (struct machine_blocker){
        MACHINE_BLOCKER_FIXABLE, "Cluster API's Machines are not served, as v1beta2 or v1beta1. If "
                                 "they are in another cluster, pass --management-kubeconfig"};
}

struct resource_ref machine_sibling(struct resource_ref machines, const char *kind,
                                    const char *plural)
{
    machines.kind = kind;
    machines.plural = machines.plural != NULL ? plural : NULL;
    return machines;
}

bool is_object_name(const char *text)
{
    struct error ignored;
    return text != NULL && syntax_check_subdomain(text, &ignored);
}

/* Why we never replace this Machine, or NULL. */
static const char *refusal_of(const struct partial_object *machine, const struct node *node)
{
    if (machine == NULL) {
        return "does not exist. Correct the node's annotations";
    }
    if (!machine_runs(machine, node)) {
        return "is not this node's: its status.nodeRef.name or spec.providerID differs. Nothing is "
               "deleted; find out who wrote the node's annotations";
    }
    if (string_map_find(machine->labels, LABEL_CONTROL_PLANE) != NULL) {
        return "is a control-plane machine, which only its control-plane provider may replace";
    }
    return NULL;
}

bool machine_read_own(struct repair *repair, struct node_machine *own)
{
    const struct node *node = repair->node->node;
    const char *name = string_map_get(node->annotations, ANNOTATION_MACHINE);
    const char *namespace = string_map_get(node->annotations, ANNOTATION_MACHINE_NAMESPACE);
    *own = (struct node_machine){0};
    if (!is_object_name(name) || !is_object_name(namespace)) {
        own->blocker = (struct machine_blocker){
            MACHINE_BLOCKER_PERMANENT,
            labels_get(node->labels, LABEL_NODE_POOL) != NULL
                ? "Karpenter cannot be asked for an extra node. Set replace.strategy: DeleteFirst"
                : "it needs the annotations " ANNOTATION_MACHINE
                  " and " ANNOTATION_MACHINE_NAMESPACE
                  ". If Cluster API does not manage it, take it out of the policy's selector"};
        return true;
    }
    if (!machine_locate(repair, namespace, &own->resource) ||
        (own->resource.plural != NULL && !repair_get(repair, own->resource, name, &own->object))) {
        return false;
    }
    const char *refusal = refusal_of(own->object, node);
    if (own->resource.plural == NULL) {
        own->blocker = machine_unserved();
    } else if (refusal != NULL) {
        own->blocker = (struct machine_blocker){
            MACHINE_BLOCKER_PERMANENT,
            arena_format(&repair->ctx->arena, "Machine %s/%s %s", namespace, name, refusal)};
    }
    return true;
}

bool machine_read_cluster(struct repair *repair, struct resource_ref machines,
                          const struct partial_object *member,
                          const struct partial_object **cluster)
{
    const char *name = string_map_get(member->labels, LABEL_CLUSTER);
    *cluster = NULL;
    return !is_object_name(name) ||
           repair_get(repair, machine_sibling(machines, "Cluster", "clusters"), name, cluster);
}

bool machine_runs(const struct partial_object *machine, const struct node *node)
{
    return string_equal(machine->node_name, node->name) && node->provider_id[0] != '\0' &&
           string_equal(machine->provider_id, node->provider_id);
}

bool machine_is_marked(const struct partial_object *machine)
{
    return string_map_find(machine->annotations, ANNOTATION_DELETE_MACHINE) != NULL;
}

bool machine_has_our_mark(const struct partial_object *machine)
{
    return string_equal(string_map_get(machine->annotations, ANNOTATION_DELETE_MACHINE),
                        MACHINE_OUR_MARK);
}

const char *machine_set_name(const struct partial_object *machine)
{
    for (size_t i = 0; i < machine->owners.count; i++) {
        if (string_equal(machine->owners.items[i].kind, "MachineSet")) {
            return machine->owners.items[i].name;
        }
    }
    return "";
}
