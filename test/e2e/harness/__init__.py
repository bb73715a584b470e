"""A real Kubernetes control plane on loopback, for the end-to-end tests and the demo.

    from harness import KEY, ClusterTest, eventually, main, policy

    class Tainting(ClusterTest):
        def test_a_sick_node_is_tainted(self):
            self.cluster.add_node("n1", sick=True)
            self.cluster.create(policy("p"))
            self.start_operator()
            eventually(lambda: self.cluster.tainted(KEY), ["n1"])

    if __name__ == "__main__":
        main()

Run one file with `python3 test/e2e/test_NAME.py [-k WORD]`. It tests $NODE_WARDEN, by default
build/node-warden.
"""

from .api import JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, Api, ApiError, Json, Watch
from .case import ClusterTest, main
from .cluster import Cluster
from .control_plane import NAMESPACE, NODE_CONTROLLERS, OPERATOR_USER, ControlPlane, Options
from .objects import BUDGETS, CONDITION, FINALIZER, KEY, NODES, POLICIES
from .objects import budget, condition, node, path_of, pod, policy, timestamp
from .process import Process, reserve_port
from .programs import DEPLOY, REPOSITORY, node_warden, program
from .proxy import FaultProxy, Request, matching
from .tunnel import Tunnel
from .waiting import eventually, stays
from .warden import Operator, run_warden

__all__ = [
    "Api", "ApiError", "BUDGETS", "CONDITION", "Cluster", "ClusterTest", "ControlPlane", "DEPLOY",
    "FINALIZER", "FaultProxy", "JSON_PATCH", "Json", "KEY", "MERGE_PATCH", "NAMESPACE", "NODES",
    "NODE_CONTROLLERS", "OPERATOR_USER", "Operator", "Options", "POLICIES", "Process",
    "REPOSITORY", "Request", "STRATEGIC_PATCH", "Tunnel", "Watch", "budget", "condition",
    "eventually", "main", "matching", "node", "node_warden", "path_of", "pod", "policy", "program",
    "reserve_port", "run_warden", "stays", "timestamp",
]
