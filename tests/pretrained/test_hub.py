"""The real client, against a stand-in for Hugging Face on loopback."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def hub(saved_model):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            known = self.path == "/tiny/bart/resolve/main/tokenizer.json"
            content = (saved_model("bart") / "tokenizer.json").read_bytes() * known
            self.send_response(200 if known else 404)
            headers = {"Content-Length": len(content), "ETag": '"1"', "X-Repo-Commit": "a" * 40}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_announced_and_then_needs_no_network(hub, command, newsroom, tmp_path):
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}

    def preprocess(name):
        flags = "--encoder", name, "--output", tmp_path / "shards", "--n_cpus", 1
        words = command("preprocess", newsroom / "dev.jsonl", *flags)
        result = subprocess.run(words, env=os.environ | own, capture_output=True, text=True)
        return result.returncode, result.stderr

    status, notes = preprocess("tiny/bart")
    assert status == 0
    assert "downloading tokenizer.json of tiny/bart, 0.0 MB" in notes
    status, notes = preprocess("tiny/brat")
    assert (status, notes.count("\n")) == (2, 1)
    assert "check its name" in notes

    hub.shutdown()
    hub.server_close()
    assert preprocess("tiny/bart")[0] == 0
    status, notes = preprocess("tiny/other")
    assert (status, notes.count("\n")) == (2, 1)
    assert "check the network" in notes
