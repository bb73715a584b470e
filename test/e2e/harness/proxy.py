"""A proxy in front of the API server that records requests and injects faults.

It ends TLS, so it passes on tokens but not client certificates.
"""

import contextlib
import http.client
import json
import math
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from typing import Callable
from urllib.parse import parse_qsl, urlsplit

from .control_plane import ControlPlane
from .listener import Listener, hang_up
from .pki import KeyPair

_HOP_HEADERS = {"connection", "content-length", "transfer-encoding", "expect", "host"}


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # With names in lower case.
    body: bytes
    at: float = field(default_factory=time.monotonic)
    status: int = 0  # Of the reply, once there is one.
    reply_type: str = ""
    done_at: float = math.inf

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def verb(self) -> str:
        """The method, or WATCH."""
        return "WATCH" if "watch" in self.query else self.method


Match = Callable[[Request], bool]


def matching(verb: str | None = None, path: str = "") -> Match:
    """Requests with this verb (GET, WATCH, PATCH...) whose path contains `path`."""
    return lambda request: verb in (None, request.verb) and path in request.path


class _Exchange:
    """One request, and the ways to answer it."""

    def __init__(self, request: Request, client: socket.socket,
                 upstream: http.client.HTTPSConnection, gate: Callable[[], None]) -> None:
        self.request = request
        self._client = client
        self._upstream = upstream
        self._gate = gate

    def fetch(self) -> http.client.HTTPResponse:
        headers = {k: v for k, v in self.request.headers.items() if k not in _HOP_HEADERS}
        self._upstream.request(self.request.method, self.request.target, self.request.body or None,
                               headers)
        return self._upstream.getresponse()

    def forward(self) -> None:
        response = self.fetch()
        self._send_head(response.status, dict(response.getheaders()))
        while data := response.read1(65536):
            self._send_chunk(data)
        response.close()
        self._finish()

    def answer(self, status: int, body: object, headers: dict[str, str]) -> None:
        self._send_head(status, {"Content-Type": "application/json", **headers})
        self._send_chunk(json.dumps(body).encode() + b"\n")
        self._finish()

    def reset(self) -> None:
        hang_up(self._client)
        raise ConnectionResetError

    def _send_head(self, status: int, headers: dict[str, str]) -> None:
        self.request.status, self.request.reply_type = status, headers.get("Content-Type", "")
        lines = [f"HTTP/1.1 {status} {http.client.responses[status]}", "Transfer-Encoding: chunked",
                 *(f"{k}: {v}" for k, v in headers.items() if k.lower() not in _HOP_HEADERS)]
        self._gate()
        self._client.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))

    def _send_chunk(self, data: bytes) -> None:
        self._gate()
        self._client.sendall(b"%x\r\n%s\r\n" % (len(data), data))

    def _finish(self) -> None:
        self.request.done_at = time.monotonic()
        self._send_chunk(b"")


@dataclass
class _Fault:
    match: Match
    act: Callable[[_Exchange], None]
    times: float


def _failure(code: int) -> dict[str, object]:
    reason = "Expired" if code == 410 else http.client.responses[code].replace(" ", "")
    return {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "code": code, "reason": reason, "message": "injected by the test"}


class FaultProxy:
    """Each fault hits the next `times` requests that match, by default all until `clear_faults`."""

    def __init__(self, plane: ControlPlane, host: str = "127.0.0.1",
                 certificate: KeyPair | None = None) -> None:
        self.json_only = False  # Acts as a server that has no protobuf.
        self._port = plane.port
        self._upstream_tls = plane.tls()
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*(certificate or plane.server_certificate))
        self._lock = threading.Condition()
        self._requests: list[Request] = []
        self._faults: list[_Fault] = []
        self._silenced: Match | None = None
        self._upstreams: set[http.client.HTTPSConnection] = set()
        self._listener = Listener(host, self._serve)
        self.url = f"https://{self._listener.address}"

    def close(self) -> None:
        self._listener.close()
        self.cut()
        self.clear_faults()

    def requests(self, verb: str | None = None, path: str = "") -> list[Request]:
        """Those seen so far, in order of arrival, filtered as by `matching`."""
        with self._lock:
            return list(filter(matching(verb, path), self._requests))

    def refuse(self, match: Match, status: int, *, retry_after: int | None = None,
               times: float = math.inf) -> None:
        """Answers with this HTTP status. The API server never sees the request."""
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        self._add(match, lambda exchange: exchange.answer(status, _failure(status), headers), times)

    def fail_watch(self, match: Match, code: int, *, times: float = math.inf) -> None:
        """Answers 200 with an ERROR event, which is how a watch reports 410."""
        event = {"type": "ERROR", "object": _failure(code)}
        self._add(match, lambda exchange: exchange.answer(200, event, {}), times)

    def reset(self, match: Match, *, times: float = math.inf) -> None:
        """Drops the connection. The API server never sees the request."""
        self._add(match, _Exchange.reset, times)

    def lose_reply(self, match: Match, *, status: int | None = None,
                   times: float = math.inf) -> None:
        """Once the API server has acted, drops the connection, or answers as a proxy would, with
        this status and a body that says nothing."""
        def act(exchange: _Exchange) -> None:
            response = exchange.fetch()
            if status is None:
                exchange.reset()
            else:
                response.read()
                exchange.answer(status, "no reply", {})
        self._add(match, act, times)

    def delay(self, match: Match, seconds: float, *, times: float = math.inf) -> None:
        """Passes the request on late, even if its sender has given up or died meanwhile."""
        def act(exchange: _Exchange) -> None:
            time.sleep(seconds)
            exchange.forward()
        self._add(match, act, times)

    def black_hole(self, match: Match = matching()) -> None:
        """Until `clear_faults`, nothing moves for these requests, open watches included."""
        with self._lock:
            self._silenced = match
            self._lock.notify_all()

    def cut(self) -> None:
        """Drops every open connection."""
        self._listener.drop_connections()
        for upstream in self._upstreams.copy():
            if connection := upstream.sock:
                hang_up(connection)

    def clear_faults(self) -> None:
        """Whatever a black hole held back is delivered."""
        with self._lock:
            self._faults.clear()
            self._silenced = None
            self._lock.notify_all()

    def _add(self, match: Match, act: Callable[[_Exchange], None], times: float) -> None:
        with self._lock:
            self._faults.append(_Fault(match, act, times))

    def _await_passage(self, request: Request) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not (self._silenced and self._silenced(request)))

    def _admit(self, request: Request) -> Callable[[_Exchange], None]:
        if self.json_only:
            accepted = request.headers.get("accept", "*/*").split(",")
            request.headers["accept"] = ",".join(a for a in accepted if "protobuf" not in a)
        with self._lock:
            self._requests.append(request)
            for fault in self._faults:
                if fault.times > 0 and fault.match(request):
                    fault.times -= 1
                    return fault.act
        return _Exchange.forward

    def _serve(self, connection: socket.socket) -> None:
        upstream = http.client.HTTPSConnection("127.0.0.1", self._port, context=self._upstream_tls)
        self._upstreams.add(upstream)
        with (contextlib.closing(upstream), contextlib.suppress(http.client.HTTPException),
              self._tls.wrap_socket(connection, server_side=True) as client,
              client.makefile("rb") as stream):
            while line := stream.readline():
                method, target, _ = line.decode().split()
                headers = {k.lower(): v for k, v in http.client.parse_headers(stream).items()}
                body = stream.read(int(headers.get("content-length", 0)))
                self._handle(Request(method, target, headers, body), client, upstream)

    def _handle(self, request: Request, client: socket.socket,
                upstream: http.client.HTTPSConnection) -> None:
        act = self._admit(request)
        self._await_passage(request)
        act(_Exchange(request, client, upstream, lambda: self._await_passage(request)))
