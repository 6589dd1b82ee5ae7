"""HTTP on loopback: v6 actions at `/`, v1 methods at `/api/v1`."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from .api_key import ApiKey
from .host import Host, Purpose
from .limits import MAX_REQUEST_BYTES
from .v1.protocol import V1Protocol
from .v6.protocol import V6Protocol

# Any other name reached this port through DNS rebinding.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# What AnkiConnect lets in by default. Only a program on this computer can serve such a page.
_LOOPBACK_ORIGIN = re.compile(r"http://(localhost|127\.0\.0\.1(:\d+)?)")
# Our server names the tool call that a write belongs to. Other add-ons ignore the header.
_CALL_HEADER = re.compile(r"(?P<name>\w{1,64}) (?P<call_id>[\w-]{1,64})", re.ASCII)
_STOP_POLL_SECONDS = 0.1
_LAST_REPLY_SECONDS = 5


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    # On Windows this option would let two programs listen on one port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int, host: Host, key: ApiKey, *, classic: bool, local_pages: bool) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.port = self.server_address[1]
        self.key = key
        self.local_pages = local_pages
        self.v6 = V6Protocol(host, key)
        self.v1 = None if classic else V1Protocol(host)
        self._unanswered = 0
        self._answered = threading.Condition()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Keeps it off stderr, which desktop Anki shows in a dialog."""
        logging.getLogger(__name__).exception("a request failed")

    @contextmanager
    def running(self) -> Iterator[None]:
        """Serves in the background. On leaving, waits for replies that are still being sent."""
        threading.Thread(target=self.serve_forever, args=(_STOP_POLL_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            with self._answered:
                self._answered.wait_for(lambda: self._unanswered == 0, _LAST_REPLY_SECONDS)

    @contextmanager
    def answering(self) -> Iterator[None]:
        with self._answered:
            self._unanswered += 1
        try:
            yield
        finally:
            with self._answered:
                self._unanswered -= 1
                self._answered.notify_all()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def handle(self) -> None:
        with suppress(ConnectionError):  # A caller may give up at any time.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the line per request off stderr."""

    def do_GET(self) -> None:
        self._send_empty(HTTPStatus.METHOD_NOT_ALLOWED if self._is_local() else HTTPStatus.FORBIDDEN)

    do_OPTIONS = do_GET  # noqa: N815

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if "Transfer-Encoding" in self.headers or not re.fullmatch(r"[0-9]{1,18}", length):
            self._send_empty(HTTPStatus.BAD_REQUEST if self._is_local() else HTTPStatus.FORBIDDEN)
        elif int(length) > MAX_REQUEST_BYTES:
            self._send_empty(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            # Read even if it will be refused: closing on unread input can reset the connection.
            body = self.rfile.read(int(length))
            with self.server.answering():
                self._answer(body)

    def _answer(self, body: bytes) -> None:
        if not self._is_local():
            self._send_empty(HTTPStatus.FORBIDDEN)
        elif self.server.v1 is None or self.path == "/":  # An add-on without v1 ignores the path.
            self._send_json(self.server.v6.answer(body, self._purpose()))
        elif self.path != "/api/v1":
            self._send_empty(HTTPStatus.NOT_FOUND)
        elif not self._has_bearer_key():
            self._send_empty(HTTPStatus.UNAUTHORIZED)
        elif reply := self.server.v1.answer(body, self._purpose()):
            self._send_json(reply)
        else:
            self._send_empty(HTTPStatus.NO_CONTENT)

    def _is_local(self) -> bool:
        origin = self.headers.get("Origin")
        if origin is not None and not (self.server.local_pages and _LOOPBACK_ORIGIN.fullmatch(origin)):
            return False
        return bool(_LOOPBACK_HOST.fullmatch(self.headers.get("Host", "")))

    def _purpose(self) -> Purpose | None:
        call = _CALL_HEADER.fullmatch(self.headers.get("Anki-Mcp-Call", ""))
        return Purpose(call["name"], call["call_id"]) if call else None

    def _has_bearer_key(self) -> bool:
        scheme, _, offered = self.headers.get("Authorization", "").partition(" ")
        # Python reads a header as Latin-1, but a key with other characters arrives as UTF-8.
        readings = (offered, offered.encode("latin-1").decode(errors="replace"))
        key = self.server.key
        return not key.required or (scheme == "Bearer" and any(map(key.matches, readings)))

    def _send_json(self, reply: object) -> None:
        body = json.dumps(reply, separators=(",", ":")).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _send_empty(self, status: HTTPStatus) -> None:
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.send_header("Connection", "close")  # The request's body may be unread.
        self.end_headers()
