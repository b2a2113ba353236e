import csv
import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from graphsum import Cluster, UserError, read_corpus
from graphsum.text import load_tokenizer

DOCUMENTS = ['The café’s roof fell; "nobody," they said,\nwas hurt.', "It's open, again."]
ROWS = [{"id": name, "documents": DOCUMENTS, "summary": "A roof fell."} for name in "ab"]
CLUSTERS = [Cluster(name, tuple(DOCUMENTS), ("A roof fell.",)) for name in "ab"]


@pytest.fixture
def read(tmp_path):
    def run(name, content, **reading):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_corpus(tmp_path / name, **reading))

    return run


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("above", [[], [["Documents"], [], ["", "", ""]], [["sep=;"]]])
def test_a_table_reads_alike_however_it_was_saved(read, encoding, delimiter, above):
    rows = [
        [row["id"], json.dumps(DOCUMENTS, ensure_ascii=False), row["summary"], ""] for row in ROWS
    ]
    lines = [*above, [" ID", "DOCUMENTS ", "Summary", ""], rows[0], [], [""] * 4, rows[1]]
    assert read("a.csv", table(lines, delimiter=delimiter).encode(encoding)) == CLUSTERS


@pytest.mark.parametrize(
    "cell",
    [
        repr(DOCUMENTS),
        str(np.array(DOCUMENTS)),
        " ||||| ".join(DOCUMENTS),
        " story_separator_special_tag ".join(DOCUMENTS),
    ],
)
def test_one_cell_may_hold_all_documents(read, cell):
    rows = [["id", "document", "summary"], ["a", cell, "– A roof fell."]]
    assert read("A.TSV.gz", gzip.compress(table(rows, delimiter="\t").encode())) == CLUSTERS[:1]


@pytest.mark.parametrize("text", ["[Updated] Rain fell [again]", "[1]", "['cut"])
def test_brackets_alone_make_no_list(read, text):
    assert read("a.csv", table([["text"], [text]]))[0].documents == (text,)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("value", [ROWS, {"version": 1, "data": ROWS}])
def test_json_holds_a_list_of_rows(read, value, indent):
    assert read("a.json", json.dumps(value, indent=indent)) == CLUSTERS
    assert read("a.json", json.dumps(ROWS[0], indent=indent)) == CLUSTERS[:1]


def test_parquet(read, tmp_path):
    pyarrow.parquet.write_table(pa.Table.from_pylist(ROWS), tmp_path / "whole")
    assert read("a.parquet", (tmp_path / "whole").read_bytes()) == CLUSTERS
    with pytest.raises(UserError, match="not a whole Parquet"):
        read("a.parquet", (tmp_path / "whole").read_bytes()[:-9])


def test_rows_that_name_their_cluster_are_gathered(read):
    content = "id,Event,text,ref 1,ref 2\n1,x,one,r,s\n2,y,two,,\n3,x,three,r,\n"
    expected = [Cluster("x", ("one", "three"), ("r", "s")), Cluster("y", ("two",))]
    assert read("a.csv", content, cluster_column="event") == expected
    assert read("a.csv", content.replace("Event", "Cluster ID")) == expected


def test_flags_name_columns_by_name_or_number(read):
    expected = [Cluster("0", ("b",), ("a",))]
    assert read("a.csv", "kurz;lang\na;b", documents_column="LANG", summary_column="1") == expected
    assert (
        read("a.csv", "text,article\na,b", documents_column="article", summary_column="text")
        == expected
    )


def test_without_a_header_the_longer_column_is_the_text(read):
    long = '"Rain," they said, ' + "fell and fell; " * 9
    assert read("a.tsv", f"Wet\t{long}\nDry\t{long}\n") == [
        Cluster("0", (long.strip(),), ("Wet",)),
        Cluster("1", (long.strip(),), ("Dry",)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,article,summary\na,b,c", "'text' and 'article' could each be.*--documents_column"),
        ("text,text\na,b", "could each be"),
        ("kurz,lang\na,b", "no documents column among 'kurz', 'lang'"),
        ("text,summary\na,b\nc, d,e", "line 3: 3 cells"),
        ("text,summary\na,b\nc", "line 3: 1 cells"),
        ('text,summary\na,b\n"c,d\ne,f', "line 3: a quoted cell is cut"),
        ("cluster,text\nx,a\n,b", "line 3: 'cluster' is empty"),
        ("text,summary\n", "holds no clusters"),
    ],
)
def test_doubt_and_damage_are_named(read, content, message):
    with pytest.raises(UserError, match=message):
        read("a.csv", content)


def saved_by_torch(value, zipped):
    if not zipped:
        return b"".join(
            pickle.dumps(part, 2) for part in (0x1950A86A20F9469CFC6C, 1001, {}, value, [])
        )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(value, 2))
    return content.getvalue()


@pytest.mark.parametrize("zipped", [False, True])
def test_hiersumm_shards_are_read_but_never_run(read, newsroom, tmp_path, zipped):
    vocabulary = newsroom / "vocab.model"
    encode, title_mark = load_tokenizer(vocabulary).encode, 3
    row = {
        "src": [[*encode("the fire"), title_mark], encode("a fire .")],
        "tgt": [],
        "tgt_str": "a<q>b",
    }
    shard = saved_by_torch([row], zipped)
    expected = Cluster("0", ("the fire\n\na fire .",), ("a\nb",), title="the fire")
    assert read("WIKI.test.0.pt", shard, vocab_path=vocabulary) == [expected]
    with pytest.raises(UserError, match="--vocab_path"):
        read("WIKI.test.0.pt", shard)

    class Code:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(UserError, match="never run"):
        read("WIKI.test.0.pt", saved_by_torch([Code()], zipped), vocab_path=vocabulary)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "clusters", "documents", "references", "opening"),
    [
        ("multinews-500/valid.jsonl.gz", 5622, 4, 1, "The Da Vinci Code"),
        ("multinews-full/valid.csv", 250, 3, 1, "Skal, Sweden!"),
        ("multinews-full/raw.src", 10, 2, 1, "It's a race"),
        ("multinews-full/raw.preprocessed.json", 10, 1, 1, "it ' s a race"),
        ("release-shards", 30, 1, 1, "maybe you"),
        ("cnndm/valid.csv", 1000, 1, 1, "Zully Broussard"),
        ("chinese/csl3k_dev.tsv", 350, 1, 1, "一种改进的药代动力学"),
        ("chinese/short_dev.jsonl", 135, 12, 1, "比特币的发明"),
        ("opinosis", 51, 1, 5, "This unit is generally"),
    ],
)
def test_real_corpora_read_as_they_are(shared, name, clusters, documents, references, opening):
    first, *rest = read_corpus(shared / "data" / name)
    assert (1 + len(rest), len(first.documents), len(first.references)) == (
        clusters,
        documents,
        references,
    )
    assert opening.lower() in first.references[0][:40].lower()
    assert all(cluster.references for cluster in rest)


def test_the_windows_files_of_opinosis_are_read_as_such(shared):
    windows = 0
    for cluster in read_corpus(shared / "data/opinosis"):
        content = (shared / f"data/opinosis/topics/{cluster.id}.txt.data").read_bytes()
        assert cluster.documents == (content.decode("cp1252"),)
        windows += not content.isascii()
    assert windows == 17
