"""Where things are on the API server."""

GROUP_VERSION = "warden.scality.com/v1alpha1"
NAMESPACE = "node-warden-system"
LEASE_NAME = "595ed9ad.scality.com"

POLICIES = f"/apis/{GROUP_VERSION}/noderemediationpolicies"
BUDGETS = f"/apis/{GROUP_VERSION}/noderemediationbudgets"
MAINTENANCES = f"/apis/{GROUP_VERSION}/nodemaintenances"
PLACEMENTS = f"/apis/{GROUP_VERSION}/podplacementpolicies"
REPAIRS = f"/apis/{GROUP_VERSION}/noderepairs"
NODES = "/api/v1/nodes"
PODS = "/api/v1/namespaces/default/pods"
EVENTS = "/apis/events.k8s.io/v1/namespaces/default/events"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
VALIDATING = f"{ADMISSION}/validatingwebhookconfigurations"
MUTATING = f"{ADMISSION}/mutatingwebhookconfigurations"
DEPLOYMENT = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/node-warden"
SECRETS = f"/api/v1/namespaces/{NAMESPACE}/secrets"
LEASES = f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"
LEASE = f"{LEASES}/{LEASE_NAME}"


def crd_of(collection: str) -> str:
    _, _, group, _, plural = collection.split("/")
    return f"{CRDS}/{plural}.{group}"
