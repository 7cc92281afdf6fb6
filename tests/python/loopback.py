"""A web server on this machine, for the tests of downloads."""

import collections
import hashlib
import http.server
import threading
import time

import pytest

from umiak.utils import download


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        server.requests[name] += 1
        fault = server.faults.pop(0) if server.faults else None
        if name not in server.files or fault == "busy":
            self.send_error(503 if fault == "busy" else 404)
            return
        body = server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        time.sleep(0.2 if fault == "slow" else 0)
        self.wfile.write({"cut": body[: len(body) // 2], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    """Each of the next requests meets one of `faults`: "busy", "cut", "garbled" or "slow"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.faults, self.requests = {}, [], collections.Counter()

    def offer(self, name, body):
        """Returns the file's address and MD5."""
        self.files[name] = body
        return self.url + name, hashlib.md5(body).hexdigest()


@pytest.fixture
def server(monkeypatch, tmp_path):
    """It also moves the caches into `tmp_path`, and fails a request for any other address."""
    with Server() as running:
        urlopen = download.urllib.request.urlopen

        def open_locally(url, **options):
            assert url.startswith(running.url)
            return urlopen(url, **options)

        monkeypatch.setattr(download.urllib.request, "urlopen", open_locally)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "_RETRY_SECONDS", 0)
        monkeypatch.setattr(download, "WEIGHTS_HOME", str(tmp_path / "weights"))
        monkeypatch.setattr(download, "DATA_HOME", str(tmp_path / "dataset"))
        threading.Thread(target=running.serve_forever, args=(0.005,), daemon=True).start()
        yield running
        running.shutdown()
