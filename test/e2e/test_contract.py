"""The contract suite of test/contract, which the in-memory cluster passes, on the real server."""

import subprocess
from pathlib import Path

from harness import NODES, ClusterTest, main, node_warden
from harness.process import child_environment


class Contract(ClusterTest):
    def test_the_api_server_behaves_as_the_in_memory_cluster_does(self):
        kubeconfig = self.plane.kubeconfig
        suite = Path(node_warden()).parent / "test" / "test_contract"

        result = subprocess.run([suite, "--jobs=2", "--verbose"], capture_output=True, text=True,
                                env=child_environment({"CONTRACT_KUBECONFIG": str(kubeconfig)}),
                                timeout=300, check=False)

        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("Sanitizer", result.stderr)
        self.assertTrue(self.cluster.items(NODES), "the suite did not reach this server")


if __name__ == "__main__":
    main()
