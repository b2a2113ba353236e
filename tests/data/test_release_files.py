import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from graphsum.data import open_dataset
from graphsum.runtime.console import show_notes
from graphsum.runtime.errors import UserError

ROW = {"src": [[9, 10], [11]], "tgt": [4, 9, 5], "tgt_str": "a", "sim_graph": [[1, 0.5], [0.5, 1]]}


@pytest.fixture
def notes(capsys):
    show_notes()
    return lambda: capsys.readouterr().err


def write(folder, *rows, name="X.0.json"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(rows))
    return folder


def test_the_releases_examples_are_read_unchanged(shared):
    (file,) = (shared / "data/release-shards/test").iterdir()
    rows = json.loads(file.read_bytes())
    for example, row in zip(open_dataset(file.parent), rows, strict=True):
        assert [ids.tolist() for ids in example.paragraphs] == row["src"]
        assert (example.target.tolist(), example.references) == (row["tgt"], [row["tgt_str"]])
        np.testing.assert_allclose(example.graphs["similarity"], row["sim_graph"], atol=1e-7)


def test_files_are_read_in_sorted_order_by_several_readers_at_once(tmp_path):
    write(tmp_path, ROW | {"tgt_str": "b"}, name="X.1.json")
    with ThreadPoolExecutor(4) as pool:
        for dataset in pool.map(open_dataset, [write(tmp_path, ROW)] * 4):
            assert [(e.id, *e.references) for e in dataset] == [("0", "a"), ("1", "b")]
            assert (dataset.from_release, dataset.vocab_path) == (True, None)


def test_a_changed_file_is_converted_again(tmp_path):
    assert len(open_dataset(write(tmp_path, ROW))) == 1
    assert len(open_dataset(write(tmp_path, ROW, ROW))) == 2


def test_a_topic_graph_is_found_under_either_key(tmp_path):
    own_key = write(tmp_path / "a", ROW | {"topic_graph": [[1, 0], [0, 1]]})
    assert open_dataset(own_key, "topic")[0].graphs["topic"][0, 1] == 0
    assert open_dataset(write(tmp_path / "b", ROW), "topic")[0].graphs["topic"][0, 1] == 0.5


def test_an_empty_paragraph_leaves_with_its_edges(tmp_path):
    example = open_dataset(write(tmp_path, ROW | {"src": [[], [11]]}))[0]
    assert (len(example.paragraphs), example.graphs["similarity"].tolist()) == (1, [[1]])


def test_the_parent_folder_lists_the_choices(tmp_path):
    write(tmp_path / "test", ROW)
    write(tmp_path / "train", ROW)
    with pytest.raises(UserError, match=r"choose from .*test, .*train"):
        open_dataset(tmp_path)


def test_a_vocabulary_must_fit_the_ids(tmp_path):
    dataset = open_dataset(write(tmp_path, ROW))
    dataset.check_vocabulary(SimpleNamespace(size=12, start_id=4, end_id=5))
    with pytest.raises(UserError, match="holds id 11"):
        dataset.check_vocabulary(SimpleNamespace(size=11, start_id=4, end_id=5))
    with pytest.raises(UserError, match="do not run from"):
        dataset.check_vocabulary(SimpleNamespace(size=12, start_id=1, end_id=2))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (None, "it must be a JSON object"),
        ({"documents": ["a"]}, "it has no 'src'"),
        (ROW | {"src": [[9], ["a"]]}, "each paragraph of src"),
        (ROW | {"tgt": [-1]}, "tgt must be"),
        (ROW | {"sim_graph": [[1, 0], [1]]}, "sim_graph must be 2 × 2"),
        (ROW | {"sim_graph": [[1, None], [0, 1]]}, "sim_graph must hold finite"),
    ],
)
def test_a_malformed_example_is_named_and_keeps_its_place(tmp_path, notes, row, message):
    dataset = open_dataset(write(tmp_path / "some", row, ROW, row))
    assert [len(example.paragraphs) for example in dataset] == [0, 2, 0]
    assert f"X.0.json, example 3: {message}" in notes()
    open_dataset(tmp_path / "some")
    assert "malformed examples, kept as clusters with no text: 2" in notes()
    with pytest.raises(UserError, match=f"X.0.json, example 1: {message}"):
        open_dataset(write(tmp_path / "all", row, row))


def test_a_malformed_example_keeps_its_reference(tmp_path):
    example = open_dataset(write(tmp_path, ROW, ROW | {"src": 1, "tgt_str": "b\ud83d"}))[1]
    assert (example.target.tolist(), example.references) == (ROW["tgt"], ["b?"])


def test_one_odd_target_does_not_condemn_the_vocabulary(tmp_path, notes):
    dataset = open_dataset(write(tmp_path, ROW | {"tgt": [4, 9]}, ROW, ROW))
    dataset.check_vocabulary(SimpleNamespace(size=12, start_id=4, end_id=5))
    assert "kept as they are: 1" in notes()


def test_a_cut_file_is_named(tmp_path):
    (tmp_path / "X.json").write_text(json.dumps([ROW])[:-9])
    with pytest.raises(UserError, match=r"X\.json is not valid JSON"):
        open_dataset(tmp_path)
