"""A loopback server with a thread for each connection, which can drop them all."""

import contextlib
import select
import socket
import struct
import threading
from typing import Callable


class Listener:
    def __init__(self, host: str, serve: Callable[[socket.socket], None], port: int = 0) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._socket = socket.create_server((host, port), family=family, backlog=128)
        self._serve = serve
        self._open: set[socket.socket] = set()
        port = self._socket.getsockname()[1]
        self.address = f"[{host}]:{port}" if family == socket.AF_INET6 else f"{host}:{port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def drop_connections(self) -> None:
        for connection in self._open.copy():
            hang_up(connection)

    def close(self) -> None:
        hang_up(self._socket)
        self._socket.close()
        self.drop_connections()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._socket.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._open.add(connection)
                threading.Thread(target=self._run, args=[connection], daemon=True).start()

    def _run(self, connection: socket.socket) -> None:
        # Wrapping a socket in TLS detaches it, so the handler gets a copy.
        with connection, connection.dup() as copy, contextlib.suppress(OSError):
            self._serve(copy)
        self._open.discard(connection)


def hang_up(connection: socket.socket) -> None:
    """Ends a connection abruptly, with no TLS goodbye, and wakes whoever is reading it."""
    with contextlib.suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def relay(client: socket.socket, port: int) -> None:
    """Copies both ways between the client and a loopback port, until either closes."""
    with socket.create_connection(("127.0.0.1", port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            for source in select.select([client, server], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)
