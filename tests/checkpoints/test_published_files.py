"""Against a server on loopback, whose archives are made from the recorded small checkpoint."""

import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from graphsum.checkpoints.published import FILES
from graphsum.inference import run as decoding
from graphsum.text import load_tokenizer

SHORT = ["--min_out_len", 20, "--max_out_len", 100, "--threads", 1]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.lstrip("/")
        server.requests.append(path)
        if path not in server.files:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(server.files[path])))
        self.end_headers()
        server.cuts -= 1
        return self.wfile.write(server.files[path][: 20 if server.cuts >= 0 else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    monkeypatch.setattr("graphsum.checkpoints.published.cache_folder", lambda: tmp_path)
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.cuts = {}, [], 0
        server.flags = ["--base_url", f"http://127.0.0.1:{server.server_port}"]
        server.stored = lambda: sorted(
            p.name for p in tmp_path.glob("published/*") if p.suffix != ".lock"
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def archive(files, link=None):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            if link:
                member.type, member.linkname, member.size = tarfile.SYMTYPE, link, 0
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def only_message(result):
    assert result.returncode
    [message] = [line for line in result.stderr.splitlines() if line.startswith("graphsum: ")]
    return message


def test_a_cut_download_is_tried_again_and_then_cached(cli, mirror, tmp_path):
    mirror.files[FILES["wikisum-data"]], mirror.cuts = archive({"deep/a.json": b"[]"}), 2
    outputs = {cli("download", "wikisum-data", *mirror.flags).stdout for _ in range(2)}
    assert outputs == {f"{tmp_path}/published/WikiSum_data_tfidf_40_paddle\n"}
    assert (tmp_path / outputs.pop().strip() / "deep/a.json").read_text() == "[]"
    assert len(mirror.requests) == 3


@pytest.mark.parametrize(
    ("content", "cuts", "message"),
    [(b"x" * 99, 9, "cut short"), (b"x", 0, "checksum is wrong"), (None, 0, "answered 404")],
)
def test_a_failed_download_leaves_nothing(cli, mirror, content, cuts, message):
    mirror.files, mirror.cuts = {FILES["vocab"]: content} if content else {}, cuts
    assert message in only_message(cli("download", "vocab", *mirror.flags))
    assert mirror.stored() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (archive({"fine": b"a", "../escaped": b"a"}), "outside its folder"),
        (archive({"/escaped": b"a"}), "outside its folder"),
        (archive({"escaped": b""}, link=".."), "has a link"),
        (archive({"a": bytes(range(256)) * 99})[:-4], "cut or damaged"),
        (b"<html>Sign in</html>", "cut or damaged"),
    ],
    ids=["parent", "absolute", "link", "cut", "page"],
)
def test_a_bad_archive_unpacks_nothing(cli, mirror, content, message):
    mirror.files[FILES["wikisum-checkpoint"]] = content
    assert message in only_message(cli("download", "wikisum-checkpoint", *mirror.flags))
    assert mirror.stored() == ["step_308000.tar.gz"]


def test_a_file_placed_by_hand_is_used_and_checked(cli, mirror, tmp_path):
    (tmp_path / "published").mkdir()
    (tmp_path / "published/step_42976.tar.gz").write_bytes(archive({"a": b"1"}))
    (tmp_path / "published/spm9998_3.model").write_bytes(b"another")
    assert cli("download", "multinews-checkpoint", *mirror.flags).returncode == 0
    assert "wrong checksum" in only_message(cli("download", "vocab", *mirror.flags))
    assert "choose from all" in only_message(cli("download", "cnn", *mirror.flags))
    assert mirror.requests == []


@pytest.fixture
def release(mirror, shared):
    """The release's own summaries, in reverse order and with the second one changed."""
    vocabulary = shared / "data/spm9998_3.model"
    shard = (shared / "data/release-shards/test/MultiNews.30.test.0.json").read_bytes()
    texts = [
        row["text"] for row in json.loads((shared / "parity/beam.json").read_bytes())[0]["outputs"]
    ]
    texts[1] = "something else"
    gold = [load_tokenizer(vocabulary).decode(example["tgt"]) for example in json.loads(shard)]
    weights = (path for path in (shared / "parity/step_400").iterdir() if "moment" not in path.name)
    mirror.files = {
        FILES["vocab"]: vocabulary.read_bytes(),
        FILES["multinews-checkpoint"]: archive({f"a/b/{p.name}": p.read_bytes() for p in weights}),
        FILES["multinews-data"]: archive({"M.30.test.0.json": shard, "M.30.train.0.json": b"["}),
        FILES["multinews-summaries"]: archive(
            {
                f"x.{end}": "\n".join(rows[::-1]).encode()
                for end, rows in {"candidate": texts, "gold": gold}.items()
            }
        ),
    }
    return mirror


def test_reproduce_reports_identity_references_and_published_rows(cli, release):
    words = ["reproduce", "multinews", *release.flags, *SHORT, "--limit", 4]
    output = cli(*words).stdout
    assert "Scored 4 of 10 clusters against the release's references" in output
    assert "Identical to the published summaries: 3 of 4 (75.0%)" in output
    result = json.loads(cli(*words, "--references", "untouched", "--json").stdout)
    assert [system["published"] for system in result["systems"]] == [False, False, True, True]
    assert [system["rouge1"] for system in result["systems"][2:]] == [45.71, 45.02]
    assert (result["references"], result["total"], len(release.requests)) == ("untouched", 10, 4)


def test_an_interrupted_reproduction_decodes_only_the_rest(cli, release, monkeypatch):
    decode, batches = decoding._decode, []

    def stopping_once(job, decoder, batch):
        batches.append(batch)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return decode(job, decoder, batch)

    monkeypatch.setattr(decoding, "_decode", stopping_once)
    words = [
        "reproduce",
        "multinews",
        *release.flags,
        *SHORT,
        "--limit",
        3,
        "--decode_batch_size",
        1,
    ]
    assert cli(*words).returncode == 130
    assert "2 of 3 (66.7%)" in cli(*words).stdout
    assert len(batches) == 4


def test_a_published_model_summarizes_by_name(cli, release, examples_folder):
    words = ["--model", "graphsum-multinews", *release.flags, *SHORT, "--json"]
    summary = json.loads(cli("summarize", examples_folder / "comet-discovery", *words).stdout)
    assert summary["sentences"][0]["sources"]
    assert sorted(release.requests) == sorted([FILES["vocab"], FILES["multinews-checkpoint"]])
