"""The key-value store through which the workers of one machine find each other.

Paddle's own server listens on every network interface, and has no setting for that. This one
answers Paddle's client on the loopback address alone. Gloo and NCCL both start from it.
"""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from socketserver import StreamRequestHandler, ThreadingTCPServer

# The client sends C values as they lie in memory. A key or a value follows its size.
_ENUM, _SIZE, _COUNT = struct.Struct("i"), struct.Struct("N"), struct.Struct("q")
_MOST_BYTES = 2**20  # the workers exchange only addresses


class _Command(IntEnum):
    ADD = 0
    GET = 1
    CHECK = 2
    SET = 3
    WAIT = 4


class _Reply(IntEnum):
    STOP_WAIT = 1
    READY = 2
    NOT_READY = 3


@contextmanager
def rendezvous() -> Iterator[str]:
    """Serve until the block ends. Yields the address, as `host:port`."""
    with _Store() as store:
        threading.Thread(target=store.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield "{}:{}".format(*store.server_address)
        finally:
            store.shutdown()


class _Store(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.values: dict[bytes, bytes] = {}
        self.changed = threading.Condition()

    def answer(self, command: _Command, key: bytes, value: bytes) -> bytes:
        with self.changed:
            match command:
                case _Command.SET:
                    self.values[key] = value
                    self.changed.notify_all()
                    return b""
                case _Command.ADD:
                    total = int(self.values.get(key, 0)) + _COUNT.unpack(value)[0]
                    self.values[key] = str(total).encode()
                    self.changed.notify_all()
                    return _COUNT.pack(total)
                case _Command.CHECK:
                    return _ENUM.pack(_Reply.READY if key in self.values else _Reply.NOT_READY)
                case _Command.WAIT:
                    self.changed.wait_for(lambda: key in self.values)
                    return _ENUM.pack(_Reply.STOP_WAIT)
                case _Command.GET:
                    return _SIZE.pack(len(self.values[key])) + self.values[key]


class _Connection(StreamRequestHandler):
    server: _Store
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A worker that has left, or a program that is no worker, loses only its own connection.
        with suppress(OSError, struct.error, ValueError, KeyError):
            while True:
                command = _Command(self._number(_ENUM))
                key, value = self._sized(), b""
                if command is _Command.SET:
                    value = self._sized()
                elif command is _Command.ADD:
                    value = self.rfile.read(_COUNT.size)
                self.wfile.write(self.server.answer(command, key, value))

    def _number(self, layout: struct.Struct) -> int:
        return int(layout.unpack(self.rfile.read(layout.size))[0])

    def _sized(self) -> bytes:
        if (size := self._number(_SIZE)) > _MOST_BYTES:
            raise ValueError(size)
        return self.rfile.read(size)
