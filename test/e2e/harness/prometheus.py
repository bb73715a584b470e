"""A real Prometheus on loopback."""

import json
import urllib.parse

from .api import Json
from .control_plane import ControlPlane
from .process import Process, reserve_port
from .programs import program
from .serving import fetch


class Prometheus(Process):
    """Scrapes `target_port` every second. Each keyword is a job: its name, and further fields."""

    def __init__(self, plane: ControlPlane, target_port: int, **jobs: Json) -> None:
        target = {"static_configs": [{"targets": [f"127.0.0.1:{target_port}"]}]}
        configuration = plane.write_file("prometheus.json", json.dumps({
            "global": {"scrape_interval": "1s"},
            "scrape_configs": [{"job_name": name, **target, **job} for name, job in jobs.items()]}))
        self._port = reserve_port()
        super().__init__([program("prometheus"), f"--config.file={configuration}",
                          f"--web.listen-address=127.0.0.1:{self._port}",
                          f"--storage.tsdb.path={plane.new_path('tsdb')}"],
                         plane.new_path("prometheus.log"))

    def values(self, query: str) -> list[float]:
        """Empty while it is starting. Fails if it refuses the query."""
        self.check_running()
        answer = fetch(self._port, f"/api/v1/query?query={urllib.parse.quote(query)}")
        if answer.status in (400, 422):
            raise AssertionError(answer.text)
        results = json.loads(answer.text)["data"]["result"] if answer.status == 200 else []
        return [float(result["value"][1]) for result in results]
