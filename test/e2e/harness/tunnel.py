"""An HTTP CONNECT proxy, as a kubeconfig's `proxy-url` names. It reaches one loopback port."""

import select
import socket

from .listener import Listener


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
        with socket.create_connection(("127.0.0.1", self._port)) as server:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    (server if source is client else client).sendall(data)
