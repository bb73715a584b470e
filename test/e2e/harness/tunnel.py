"""An HTTP CONNECT proxy, as a kubeconfig's `proxy-url` names. It reaches one loopback port."""

import socket

from .listener import Listener, relay


class Tunnel:
    def __init__(self, port: int) -> None:
        self.targets: list[str] = []  # What clients asked for, whatever they were given.
        self._port = port
        self._listener = Listener("127.0.0.1", self._serve)
        self.url = f"http://{self._listener.address}"

    def close(self) -> None:
        self._listener.close()

    def _serve(self, client: socket.socket) -> None:
        with client.makefile("rb", buffering=0) as head:
            self.targets += head.readline().decode().split()[1:2]
            while head.readline().strip():
                pass
        client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        relay(client, self._port)
