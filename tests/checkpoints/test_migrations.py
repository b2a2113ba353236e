"""Checkpoints of format 1, which GraphSum 0.1 and 0.2 both wrote."""

import json

import pytest

from graphsum.checkpoints import open_checkpoint


@pytest.mark.parametrize(
    ("written_by", "stored", "read"), [("0.2", 16, 16), ("0.1", 8, 8), ("0.1", 16, None)]
)
def test_a_batch_size_survives_unless_it_was_only_a_default(run_copy, written_by, stored, read):
    path = run_copy / "step_12/settings.json"
    header = json.loads(path.read_text())
    del header["inputs"], header["settings"]["rules_version"]
    if written_by == "0.1":
        del header["settings"]["whole_words"]
    header["settings"]["decode_batch_size"] = stored
    path.write_text(json.dumps(header | {"version": 1}))
    settings = open_checkpoint(path.parent).settings
    assert (settings["decode_batch_size"], settings["rules_version"]) == (read, 1)
