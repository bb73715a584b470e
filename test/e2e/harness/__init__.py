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

from .api import JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, ApiError, Json
from .case import ClusterTest, main
from .cluster import Cluster
from .control_plane import NODE_CONTROLLERS, OPERATOR_USER, ControlPlane, Options
from .objects import BAD_SELECTOR, CONDITION, FINALIZER, KEY, OURS, THEIRS, VETO
from .objects import budget, condition, node, path_of, pod, policy, timestamp
from .paths import BUDGETS, NAMESPACE, NODES, PODS, POLICIES
from .process import Process, reserve_port
from .programs import DEPLOY, REPOSITORY, node_warden, program
from .proxy import matching
from .waiting import eventually, stays
from .warden import Operator, documents, output_of, run_warden

__all__ = [
    "ApiError", "BAD_SELECTOR", "BUDGETS", "CONDITION", "Cluster", "ClusterTest", "ControlPlane",
    "DEPLOY", "FINALIZER", "JSON_PATCH", "Json", "KEY", "MERGE_PATCH", "NAMESPACE", "NODES",
    "NODE_CONTROLLERS", "OPERATOR_USER", "OURS", "Operator", "Options", "PODS", "POLICIES",
    "Process", "REPOSITORY", "STRATEGIC_PATCH", "THEIRS", "VETO", "budget", "condition",
    "documents", "eventually", "main", "matching", "node", "node_warden", "output_of", "path_of",
    "pod", "policy", "program", "reserve_port", "run_warden", "stays", "timestamp",
]
