import errno
import resource

import numpy as np
import pytest

from graphsum.checkpoints.checksum import read_verified, write_with_checksum

TENSORS = {"weight": np.arange(50_000, dtype=np.float32)}


def test_a_tensor_file_has_the_mode_of_any_other(tmp_path):
    write_with_checksum(tmp_path / "tensors", TENSORS)
    (tmp_path / "other").touch()
    assert (tmp_path / "tensors").stat().st_mode == (tmp_path / "other").stat().st_mode
    assert np.array_equal(read_verified(tmp_path / "tensors")["weight"], TENSORS["weight"])


def test_a_write_that_fails_halfway_raises_the_systems_error(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large") as raised:
            write_with_checksum(tmp_path / "tensors", TENSORS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.errno == errno.EFBIG
