"""A server and a client for the Python benchmarks and oracles."""

import json
import os
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
VETBOX = os.environ.get("VETBOX", str(ROOT / "target/release/vetbox"))
START_SECONDS = 300


def request(files: dict[str, str], data: dict[str, str] | None = None) -> bytes:
    """A frame that asks for `files` to be checked, as HAPTIC would send it."""
    entries = [{"path": path, "content": text} for path, text in files.items()]
    entries += [{"path": path, "content": text, "kind": "data"} for path, text in (data or {}).items()]
    body = json.dumps({"protocol_version": 1, "files": entries, "staged_root": "/etc/haproxy"}).encode()
    return struct.pack(">I", len(body)) + body


class Client:
    """One kept-alive connection to a running server."""

    def __init__(self, path: Path, pid: int) -> None:
        self.path, self.pid = path, pid
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(120)
        self.socket.connect(str(path))
        self.reader = self.socket.makefile("rb")

    def ask(self, frame: bytes) -> dict[str, Any]:
        self.socket.sendall(frame)
        (size,) = struct.unpack(">I", self.reader.read(4))
        reply: dict[str, Any] = json.loads(self.reader.read(size))
        return reply


@contextmanager
def serve(*flags: str) -> Iterator[Client]:
    """Runs `vetbox serve` with these flags until the block ends."""
    with tempfile.TemporaryDirectory() as folder:
        path, log = Path(folder, "v.sock"), Path(folder, "log")
        with log.open("w") as stderr:
            server = subprocess.Popen([VETBOX, "serve", "--validate-socket", str(path), *flags], stderr=stderr)
        try:
            yield _connect(server, path, log)
        finally:
            server.terminate()
            server.wait()


def _connect(server: "subprocess.Popen[bytes]", path: Path, log: Path) -> Client:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return Client(path, server.pid)
        except OSError:
            time.sleep(0.005)
    raise RuntimeError(f"the server did not start: {log.read_text()}")
