"""Proxies in front of one loopback port, and a server that ends TLS."""

import select
import socket
import ssl
import struct

from .listener import Listener, relay
from .serving import unverified


class Tunnel:
    """An HTTP CONNECT proxy, as a kubeconfig's `proxy-url` names. With `tls` it is https://."""

    def __init__(self, port: int, tls: ssl.SSLContext | None = None) -> None:
        self.targets: list[str] = []  # Each host:port that a client asked for; all get `port`.
        self._port = port
        self._tls = tls
        self._listener = Listener("127.0.0.1", self._serve)
        self.url = f"{'https' if tls else 'http'}://{self._listener.address}"

    def close(self) -> None:
        self._listener.close()

    def _serve(self, plain: socket.socket) -> None:
        with self._tls.wrap_socket(plain, server_side=True) if self._tls else plain as client:
            with client.makefile("rb", buffering=0) as head:
                self.targets += head.readline().decode().split()[1:2]
                while head.readline().strip():
                    pass
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            relay(client, self._port)


class SocksTunnel(Tunnel):
    """A SOCKS 5 proxy for clients that leave the name to it."""

    def __init__(self, port: int) -> None:
        super().__init__(port)
        self.url = self.url.replace("http", "socks5")

    def _serve(self, plain: socket.socket) -> None:
        with plain.makefile("rb") as request:
            request.read(request.read(2)[1])
            plain.sendall(b"\5\0")
            name = request.read(request.read(5)[4]).decode()
            self.targets.append(f"{name}:{struct.unpack('!H', request.read(2))[0]}")
        plain.sendall(b"\5\0\0\1" + bytes(6))
        relay(plain, self._port)


class TlsFront:
    """Ends TLS as `tls` says, as a load balancer would, and passes the bytes on over TLS."""

    def __init__(self, port: int, tls: ssl.SSLContext) -> None:
        self.server_names: set[str | None] = set()  # The SNI of each client.
        self.got_request = False
        self._port = port
        self._tls = tls
        tls.sni_callback = lambda _, name, __: self.server_names.add(name)
        self._listener = Listener("127.0.0.1", self._serve)
        self.port = int(self._listener.address.rpartition(":")[2])

    def close(self) -> None:
        self._listener.close()

    def _serve(self, plain: socket.socket) -> None:
        upstream = unverified()
        # TLS 1.3's session tickets would make the socket readable with nothing to relay.
        upstream.maximum_version = ssl.TLSVersion.TLSv1_2
        with self._tls.wrap_socket(plain, server_side=True) as client:
            onward = socket.create_connection(("127.0.0.1", self._port))
            with upstream.wrap_socket(onward) as server:
                while True:
                    for source in select.select([client, server], [], [])[0]:
                        if not (data := source.recv(65536)):
                            return
                        self.got_request = True
                        (server if source is client else client).sendall(data)
