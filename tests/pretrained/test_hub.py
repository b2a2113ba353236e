"""The real client, against a stand-in for Hugging Face on loopback."""

import json
import os
import subprocess
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from graphsum.checkpoints.tensor_files import safetensors_files
from graphsum.runtime.errors import UserError
from graphsum.text.loading import encoder_vocabulary


@pytest.fixture
def hub(saved_model):
    index = json.dumps({"weight_map": {"x": "1.safetensors", "y": "2.safetensors"}}).encode()
    models = {
        "bart": {"tokenizer.json": (saved_model("bart") / "tokenizer.json").read_bytes()},
        "old": {"config.json": b"{}", "vocab.txt": b"[PAD]", "pytorch_model.bin": b"0"},
        "large": {
            "config.json": b"{}",
            "model.safetensors.index.json": index,
            "1.safetensors": b"1",
            "2.safetensors": b"2",
        },
    }

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            model, _, name = self.path.removeprefix("/tiny/").partition("/resolve/main/")
            content = models.get(model, {}).get(name, b"")
            headers = {
                "Content-Length": len(content),
                "ETag": f'"{zlib.crc32(content)}"',
                "X-Repo-Commit": "a" * 40,
            }
            if not content:
                absent = "EntryNotFound" if model in models else "RepoNotFound"
                headers["X-Error-Code"] = "GatedRepo" if model == "gated" else absent
            status = 200 if content else 404 if model in models else 401
            token = self.headers.get("Authorization")
            if token == "Bearer stale":
                status, content = 401, b""
                headers = {"X-Error-Message": "Invalid credentials in Authorization header"}
            elif token and model not in models:
                status = 404
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def local_hub(hub, monkeypatch, tmp_path):
    """This process's client talks to `hub`."""
    address = f"http://127.0.0.1:{hub.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    return hub


def test_shards_and_a_lone_vocab_txt_are_found_and_then_need_no_network(local_hub):
    def found():
        paths = [encoder_vocabulary("tiny/old"), *safetensors_files("tiny/large")]
        return [path.read_bytes() for path in paths]

    assert found() == [b"[PAD]", b"1", b"2"]
    local_hub.shutdown()
    local_hub.server_close()
    assert found() == [b"[PAD]", b"1", b"2"]


@pytest.mark.parametrize(
    ("find", "model", "cause"),
    [
        (safetensors_files, "tiny/gated", "is gated"),
        (safetensors_files, "tiny/old", r"only as PyTorch's \.bin"),
        (safetensors_files, "tiny/unknown", "check its name"),
        (encoder_vocabulary, "tiny/large", r"has no tokenizer\.json or vocab\.txt"),
    ],
)
def test_a_refusal_names_its_cause(local_hub, find, model, cause):
    with pytest.raises(UserError, match=cause):
        find(model)


def test_a_stale_token_does_not_stand_before_a_public_model(local_hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "stale")
    assert encoder_vocabulary("tiny/old").read_bytes() == b"[PAD]"


@pytest.mark.parametrize(
    ("token", "model", "cause"),
    [
        ("stale", "tiny/private", "refuses your token"),
        ("stale", "tiny/gated", "refuses your token"),
        ("good", "tiny/unknown", "check its name"),
    ],
)
def test_a_stale_token_is_not_taken_for_a_wrong_name(local_hub, monkeypatch, token, model, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(UserError, match=cause):
        safetensors_files(model)


def test_without_a_home_downloads_go_to_our_cache(local_hub, monkeypatch, tmp_path):
    (tmp_path / "home").touch()
    for name in ("HF_HUB_CACHE", "HF_XET_CACHE", "HF_TOKEN_PATH"):
        monkeypatch.setattr(constants, name, str(tmp_path / "home" / name))
    monkeypatch.setenv("GRAPHSUM_CACHE", str(tmp_path / "cache"))
    path = encoder_vocabulary("tiny/old")
    assert (path.read_bytes(), path.is_relative_to(tmp_path / "cache")) == (b"[PAD]", True)
    local_hub.shutdown()
    local_hub.server_close()
    assert encoder_vocabulary("tiny/old") == path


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
