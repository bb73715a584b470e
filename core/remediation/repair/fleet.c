#include "core/remediation/repair/fleet.h"

#include "core/model/syntax.h"

#define LABEL_DEPLOYMENT CLUSTER_API_PREFIX "deployment-name"
#define LABEL_CONTROL_PLANE CLUSTER_API_PREFIX "control-plane"
#define LABEL_TOPOLOGY "topology." CLUSTER_API_PREFIX "owned"

/* So that their names fit in the record. */
enum {
    MACHINES_MAX = 2000
};

static const char *const API_VERSIONS[] = {CLUSTER_API_PREFIX "v1beta2",
                                           CLUSTER_API_PREFIX "v1beta1"};

static const char *const AUTOSCALER_ANNOTATIONS[] = {
    CLUSTER_API_PREFIX "cluster-api-autoscaler-node-group-min-size",
    CLUSTER_API_PREFIX "cluster-api-autoscaler-node-group-max-size",
    CLUSTER_API_PREFIX "replicas-managed-by",
};

bool machine_runs(const struct item *machine, const struct node *node)
{
    return text_equal(machine->node_name, node->name) && node->provider_id[0] != '\0' &&
           text_equal(machine->provider_id, node->provider_id);
}

bool machine_is_marked(const struct item *machine)
{
    return pairs_find(machine->annotations, ANNOTATION_DELETE_MACHINE) != NULL;
}

bool fleet_locate(struct job *job, const char *namespace, struct fleet *fleet)
{
    *fleet = (struct fleet){0};
    for (size_t i = 0; i < COUNT_OF(API_VERSIONS); i++) {
        struct place machines = {true, API_VERSIONS[i], "Machine", .namespace = namespace};
        struct place deployments = {true, API_VERSIONS[i], "MachineDeployment",
                                    .namespace = namespace};
        if (!job_discover(job, &machines) ||
            (machines.plural != NULL && !job_discover(job, &deployments))) {
            return false;
        }
        if (deployments.plural != NULL) {
            fleet->machine_place = machines;
            fleet->deployment_place = deployments;
            break;
        }
    }
    return true;
}

static bool locate_served(struct job *job, const char *namespace, struct fleet *fleet)
{
    if (!fleet_locate(job, namespace, fleet)) {
        return false;
    }
    if (fleet->machine_place.plural == NULL) {
        job_block(job, "Cluster API's Machine and MachineDeployment are not served, as v1beta2 or "
                       "v1beta1. If they are in another cluster, pass --management-kubeconfig");
    }
    return fleet->machine_place.plural != NULL;
}

bool fleet_read(struct job *job, const char *namespace, const char *name, struct fleet *fleet)
{
    struct arena *arena = &job->step->arena;
    if (!locate_served(job, namespace, fleet) ||
        !job_get(job, fleet->deployment_place, name, &fleet->deployment)) {
        return false;
    }
    fleet->title = arena_format(arena, "MachineDeployment %s/%s", namespace, name);
    if (fleet->deployment == NULL) {
        return true;
    }
    struct call list = {VERB_LIST, fleet->machine_place,
                        .label_selector = arena_format(arena, LABEL_DEPLOYMENT "=%s", name)};
    if (!job_list(job, &list, &fleet->machines)) {
        return false;
    }
    fleet->has_our_replica =
        replacement_record_parse(pairs_get(fleet->deployment->annotations, ANNOTATION_REPLACEMENT),
                                 arena, &fleet->record) &&
        text_equal(fleet->record.node_uid, job->node_uid);
    return true;
}

/* Why this Machine can never be replaced by us, or NULL. */
static const char *machine_refusal(const struct item *machine, const struct node *node)
{
    struct error ignored;
    const char *deployment = machine != NULL ? pairs_get(machine->labels, LABEL_DEPLOYMENT) : NULL;
    if (machine == NULL) {
        return "does not exist. Correct the node's annotations";
    }
    if (!machine_runs(machine, node)) {
        return "is not this node's: its status.nodeRef.name or spec.providerID differs. Nothing is "
               "deleted; find out who wrote the node's annotations";
    }
    if (pairs_find(machine->labels, LABEL_CONTROL_PLANE) != NULL) {
        return "is a control-plane machine, which only its control-plane provider may replace";
    }
    if (deployment == NULL || !syntax_check_subdomain(deployment, &ignored)) {
        return "has no label " LABEL_DEPLOYMENT
               ", so nothing would make a new one. Replace it by hand";
    }
    return NULL;
}

static const char *deployment_refusal(const struct fleet *fleet)
{
    const struct item *deployment = fleet->deployment;
    if (deployment == NULL || item_is_deleting(deployment)) {
        return "does not exist or is being deleted";
    }
    for (size_t i = 0; i < COUNT_OF(AUTOSCALER_ANNOTATIONS); i++) {
        if (pairs_find(deployment->annotations, AUTOSCALER_ANNOTATIONS[i]) != NULL) {
            return "has its replicas owned by an autoscaler. Use an external remediator for it";
        }
    }
    if (pairs_find(deployment->labels, LABEL_TOPOLOGY) != NULL) {
        return "has its replicas owned by a ClusterClass topology. Use an external remediator for "
               "it";
    }
    if (deployment->replicas < 1 || deployment->replicas > MACHINES_MAX) {
        return "needs spec.replicas of 1 to 2000";
    }
    return NULL;
}

/* Why one more replica, and later one fewer, might not mean what we intend just now; or NULL. */
static const char *deployment_hindrance(const struct fleet *fleet, const struct item *own)
{
    const struct item *deployment = fleet->deployment;
    if (pairs_find(deployment->annotations, ANNOTATION_REPLACEMENT) != NULL) {
        return "has another repair";
    }
    if (deployment->paused ||
        pairs_find(deployment->annotations, CLUSTER_API_PREFIX "paused") != NULL) {
        return "is paused";
    }
    for (size_t i = 0; i < fleet->machines.count; i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (item_is_deleting(machine)) {
            return "has a Machine being deleted";
        }
        if (machine_is_marked(machine) && !text_equal(machine->name, own->name)) {
            return "has another Machine annotated " ANNOTATION_DELETE_MACHINE;
        }
    }
    bool unobserved = deployment->observed_generation != ITEM_ABSENT &&
                      deployment->observed_generation < deployment->generation;
    bool outdated = deployment->current_replicas != ITEM_ABSENT &&
                    deployment->current_replicas < deployment->running_replicas;
    bool scaling = (int64_t)fleet->machines.count != deployment->replicas;
    return unobserved || outdated || scaling ? "is rolling out" : NULL;
}

static bool read_own_machine(struct job *job, struct fleet *fleet, const struct item **machine)
{
    const struct node *node = job->node->node;
    const char *name = pairs_get(node->annotations, ANNOTATION_MACHINE);
    const char *namespace = pairs_get(node->annotations, ANNOTATION_MACHINE_NAMESPACE);
    struct error ignored;
    if (name == NULL || namespace == NULL || !syntax_check_subdomain(name, &ignored) ||
        !syntax_check_subdomain(namespace, &ignored)) {
        job_block(job, "it needs the annotations " ANNOTATION_MACHINE
                       " and " ANNOTATION_MACHINE_NAMESPACE
                       ". If Cluster API does not manage it, take it out of the policy's selector");
        return false;
    }
    if (!locate_served(job, namespace, fleet) ||
        !job_get(job, fleet->machine_place, name, machine)) {
        return false;
    }
    const char *refusal = machine_refusal(*machine, node);
    if (refusal != NULL) {
        job_block(job, "Machine %s/%s %s", namespace, name, refusal);
    }
    return refusal == NULL;
}

bool fleet_vet(struct job *job, struct fleet *fleet, const struct item **machine)
{
    if (!read_own_machine(job, fleet, machine) ||
        !fleet_read(job, fleet->machine_place.namespace,
                    pairs_get((*machine)->labels, LABEL_DEPLOYMENT), fleet)) {
        return false;
    }
    const char *refusal = deployment_refusal(fleet);
    if (refusal != NULL) {
        job_block(job, "%s %s", fleet->title, refusal);
        return false;
    }
    const char *hindrance = deployment_hindrance(fleet, *machine);
    if (hindrance != NULL) {
        job_rest(job, POLL_SOON_MS, "waiting while %s %s", fleet->title, hindrance);
    }
    return hindrance == NULL;
}
