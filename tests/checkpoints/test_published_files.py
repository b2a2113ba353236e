"""Against a server on loopback, whose archives are made from the recorded small checkpoint."""

import io
import json
import random
import tarfile
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from graphsum import read_corpus
from graphsum.checkpoints import published
from graphsum.checkpoints.published import FILES
from graphsum.data import multinews
from graphsum.inference import run as decoding
from graphsum.settings.run import DownloadSettings
from graphsum.text import load_tokenizer

SHORT = ["--min_out_len", 20, "--max_out_len", 100, "--threads", 1]
NOISE = random.Random(0).randbytes(900_000)


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.lstrip("/")
        server.requests.append(path)
        if path not in server.files:
            return self.send_error(404)
        content = server.files[path]
        start = int(self.headers.get("Range", "0").strip("bytes=-")) if server.ranges else 0
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", f'"{zlib.crc32(content)}"')
        self.end_headers()
        server.starts.append(start)
        sent = server.cuts.pop(0) if server.cuts else None
        with suppress(ConnectionError):  # the client may want only the headers
            return self.wfile.write(content[start:][:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    for module in (published, multinews):
        monkeypatch.setattr(module, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr("graphsum.runtime.downloads.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.starts, server.ranges = {}, [], [], True
        server.cuts = []  # the bytes that each of the next answers stops after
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
    mirror.files[FILES["wikisum-data"]], mirror.cuts = archive({"deep/a.json": b"[]"}), [20, 20]
    outputs = {cli("download", "wikisum-data", *mirror.flags).stdout for _ in range(2)}
    assert outputs == {f"{tmp_path}/published/WikiSum_data_tfidf_40_paddle\n"}
    assert (tmp_path / outputs.pop().strip() / "deep/a.json").read_text() == "[]"
    assert len(mirror.requests) == 3


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_goes_on_from_where_it_broke(cli, mirror, ranges):
    mirror.files[FILES["wikisum-data"]], mirror.ranges = archive({"a": NOISE}), ranges
    mirror.cuts = [140_000] * (6 if ranges else 2)
    folder = cli("download", "wikisum-data", *mirror.flags).stdout.strip()
    assert Path(folder, "a").read_bytes() == NOISE
    assert (mirror.starts[-1] > 700_000) == ranges


@pytest.mark.parametrize("later", [NOISE, NOISE[::-1], b"less"], ids=["same", "other", "shorter"])
def test_the_next_command_goes_on_unless_the_file_has_changed(cli, mirror, later):
    words = "download", "wikisum-data", *mirror.flags
    first = archive({"a": NOISE})
    mirror.files[FILES["wikisum-data"]], mirror.cuts = first, [200_000, 0, 0, 0, 0]
    assert "Try again to go on after" in only_message(cli(*words))
    mirror.files[FILES["wikisum-data"]] = first if later == NOISE else archive({"a": later})
    assert Path(cli(*words).stdout.strip(), "a").read_bytes() == later
    assert (mirror.starts[-1] > 0) == (later == NOISE)
    assert not [name for name in mirror.stored() if name.startswith(".")]


def test_a_small_disk_is_found_before_it_is_filled(cli, mirror, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1_000_000))
    mirror.files = {
        FILES["wikisum-data"]: archive({"a": NOISE}),
        FILES["multinews-data"]: archive({"a": bytes(2_000_000)}),
    }

    def message(name):
        return only_message(cli("download", name, *mirror.flags))

    assert "needs 1.8 MB" in message("wikisum-data")
    assert mirror.stored() == []
    assert "needs 2.0 MB" in message("multinews-data")
    assert mirror.stored() == ["MultiNews_data_tfidf_30_paddle.tar.gz"]
    assert "needs 756.8 MB" in message("multinews-corpus")
    assert len(mirror.requests) == 2


def test_only_what_is_needed_is_unpacked(cli, mirror, tmp_path, contents):
    mirror.files = {
        FILES["wikisum-data"]: archive({"./w/test/0.json": b"1", "./w/train/0.json": b"2"}),
        FILES["wikisum-checkpoint"]: archive(
            dict.fromkeys(["word_embedding", "word_embedding_moment1_0"], b"3")
        ),
    }
    source = DownloadSettings(base_url=mirror.flags[1])
    [test] = published.published_test_set("wikisum", source)
    assert list(contents(test.parents[2]).values()) == [b"1"]
    weights = published.published_checkpoint("wikisum", source)
    assert list(contents(weights)) == [Path("word_embedding")]
    whole = Path(cli("download", "wikisum-data", *mirror.flags).stdout.strip())
    assert (len(contents(whole)), len(mirror.requests)) == (2, 2)


def test_multinews_is_fetched_and_cut_with_every_row_in_its_place(cli, mirror, monkeypatch):
    long = "One NEWLINE_CHAR NEWLINE_CHAR two. ||||| " + "word " * 600
    for name in multinews.FILES:
        lines = [long, "", "Last\rone."] if "src" in name else [f"– {name} {n}" for n in range(3)]
        mirror.files[f"{multinews.REMOTE_FOLDER}/{name}"] = "\n".join([*lines, ""]).encode()
    fetched = cli("download", "multinews-corpus", *mirror.flags)
    assert fetched.stderr.count("another checksum") == 6
    whole = next(read_corpus(Path(fetched.stdout.strip(), "val.src.cleaned")))
    assert whole.documents[0] == "One\n\ntwo."

    Path(fetched.stdout.strip(), "test.tgt").unlink()
    monkeypatch.setenv("HF_ENDPOINT", mirror.flags[1])
    folder = cli("download", "multinews-500").stdout.strip()
    cut = list(read_corpus(Path(folder, "valid.jsonl.gz")))
    assert [cluster.references for cluster in cut] == [(f"val.tgt {n}",) for n in range(3)]
    assert cut[0].documents == ("One two.", " ".join(["word"] * 497))
    assert (any(cut[1].documents), len(mirror.requests)) == (False, 7)


@pytest.mark.parametrize(
    ("content", "cuts", "message"),
    [(b"x" * 99, 9, "cut short"), (b"x", 0, "checksum is wrong"), (None, 0, "answered 404")],
)
def test_a_failed_download_gets_no_name(cli, mirror, content, cuts, message):
    mirror.files, mirror.cuts = {FILES["vocab"]: content} if content else {}, [20] * cuts
    assert message in only_message(cli("download", "vocab", *mirror.flags))
    assert [name for name in mirror.stored() if not (cuts and name.startswith("."))] == []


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


@pytest.mark.parametrize("summaries", [archive({"x.txt": b"a"}), None], ids=["other", "absent"])
def test_reproduce_goes_on_without_summaries_and_past_an_odd_row(cli, release, shared, summaries):
    del release.files[FILES["multinews-summaries"]]
    release.files |= {FILES["multinews-summaries"]: summaries} if summaries else {}
    rows = json.loads((shared / "data/release-shards/test/MultiNews.30.test.0.json").read_bytes())
    shard = json.dumps([rows[0] | {"sim_graph": []}, None, rows[1]]).encode()
    release.files[FILES["multinews-data"]] = archive({"test/0.json": shard})
    references = "release" if summaries else "untouched"
    result = cli("reproduce", "multinews", *release.flags, *SHORT, "--references", references)
    assert "going on without the published summaries" in result.stderr
    assert "clusters with no text: 2" in result.stderr
    assert "Scored 3 of 3" in result.stdout
    assert "Identical" not in result.stdout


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
