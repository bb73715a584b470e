"""Questions about a node's repair."""

from .api import Json
from .cluster import Cluster
from .waiting import eventually

REPAIR_RECORD = "warden.scality.com/repair"


def repair(cluster: Cluster, node_name: str) -> Json:
    """The node's entry in the status of the policy "p"; empty if it has none."""
    repairs = cluster.status("p").get("repairs", [])
    return next((each for each in repairs if each["node"] == node_name), {})


def await_message(cluster: Cluster, node_name: str, *phrases: str) -> None:
    """Waits until that entry's message has them all."""
    def lacking() -> str:
        message = repair(cluster, node_name).get("message", "")
        return "" if all(phrase in message for phrase in phrases) else message or "no message"
    eventually(lacking, "", what=f"a message with {phrases}")


def step(cluster: Cluster, node_name: str) -> str:
    """The step in the node's own record; "" if it has none."""
    record = cluster.annotation(node_name, REPAIR_RECORD) or ""
    return dict(field.split("=", 1) for field in record.split(";")[1:]).get("step", "")
