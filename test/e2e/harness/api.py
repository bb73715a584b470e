"""A small client for the Kubernetes API, by path and in JSON."""

import contextlib
import http.client
import json
import queue
import socket
import ssl
import threading
from typing import Any, Callable, NamedTuple

Json = dict[str, Any]

MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"


class Reply(NamedTuple):
    status: int
    body: Any  # Parsed if it is JSON, else text.
    warnings: list[str]


class ApiError(AssertionError):
    def __init__(self, method: str, path: str, reply: Reply) -> None:
        self.status = reply.status
        self.message = reply.body.get("message", "") if isinstance(reply.body, dict) else reply.body
        super().__init__(f"{method} {path}: {self.status} {self.message}")


def with_query(path: str, query: str) -> str:
    return f"{path}{'&' if '?' in path else '?'}{query}"


class Api:
    """Safe to share between threads."""

    def __init__(self, port: int, tls: ssl.SSLContext, token: str = "") -> None:
        self._port = port
        self._tls = tls
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._idle: queue.SimpleQueue[http.client.HTTPSConnection] = queue.SimpleQueue()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def request(self, method: str, path: str, body: object = None,
                content_type: str = "application/json", accept: str = "application/json") -> Reply:
        """Returns the reply whatever its status."""
        headers = {**self._headers, "Content-Type": content_type, "Accept": accept}
        data = None if body is None else json.dumps(body).encode()
        while True:
            try:
                connection, reused = self._idle.get_nowait(), True
            except queue.Empty:
                connection, reused = self._connect(timeout=60), False
            try:
                connection.request(method, path, data, headers)
                response = connection.getresponse()
                text = response.read().decode(errors="replace")
            except (ConnectionError, ssl.SSLError):
                connection.close()
                if reused:  # The server restarted, or closed it for idling.
                    continue
                raise
            self._idle.put(connection)
            is_json = "json" in response.headers.get("Content-Type", "")
            return Reply(response.status, json.loads(text) if is_json else text,
                         response.headers.get_all("Warning", []))

    def call(self, method: str, path: str, body: object = None,
             content_type: str = "application/json") -> Any:
        """Returns the reply's body, and raises ApiError unless it is a success."""
        reply = self.request(method, path, body, content_type)
        if reply.status >= 300:
            raise ApiError(method, path, reply)
        return reply.body

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def exists(self, path: str) -> bool:
        reply = self.request("GET", path)
        if reply.status not in (200, 404):
            raise ApiError("GET", path, reply)
        return reply.status == 200

    def items(self, path: str) -> list[Json]:
        listed = self.get(path)
        assert listed["kind"].endswith("List"), path
        return list(listed.get("items", []))  # Kubernetes 1.30 leaves some empty lists out.

    def post(self, path: str, body: Json) -> Any:
        return self.call("POST", with_query(path, "fieldValidation=Strict"), body)

    def patch(self, path: str, body: object, content_type: str = MERGE_PATCH) -> Any:
        return self.call("PATCH", with_query(path, "fieldValidation=Strict"), body, content_type)

    def delete(self, path: str) -> Any:
        return self.call("DELETE", path)

    def watch(self, path: str, observer: Callable[[Json], None] | None = None) -> "Watch":
        """Records every change to a collection from now on, or else shows each changed object to
        `observer`, on another thread. Use it in a `with`."""
        version = self.get(with_query(path, "limit=1"))["metadata"]["resourceVersion"]
        connection = self._connect(timeout=None)
        connection.request("GET", with_query(path, f"watch=1&resourceVersion={version}"),
                           headers=self._headers)
        return Watch(path, connection, observer)

    def _connect(self, timeout: float | None) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls,
                                           timeout=timeout)


class Watch:
    """Leaving the `with` fails if the watch broke, since it may then have missed something."""

    def __init__(self, path: str, connection: http.client.HTTPSConnection,
                 observer: Callable[[Json], None] | None) -> None:
        self._connection = connection
        self._observer = observer
        self._response = connection.getresponse()
        if self._response.status != 200:
            reply = Reply(self._response.status, self._response.read().decode(), [])
            raise ApiError("WATCH", path, reply)
        self._events: list[tuple[str, Json]] = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def events(self) -> list[tuple[str, Json]]:
        """So far, as ("ADDED" or "MODIFIED" or "DELETED", object)."""
        return list(self._events)

    def objects(self) -> list[Json]:
        return [item for _, item in self.events()]

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        broke = not self._reader.is_alive()
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self._connection.sock, socket.SHUT_RDWR)
        self._reader.join()
        self._connection.close()
        if broke and failure is None:
            raise AssertionError(f"the watch ended early, after {self._events[-1:]}")

    def _read(self) -> None:
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            for line in self._response:
                event = json.loads(line)
                if self._observer:
                    self._observer(event["object"])
                else:
                    self._events.append((event["type"], event["object"]))
