import numpy as np

from graphsum.data.batching import batch_sources, batch_targets
from graphsum.data.example import Example
from graphsum.settings.data import InputSettings


def example(paragraphs, target=()):
    graph = np.arange(1, len(paragraphs) ** 2 + 1, dtype=np.float32).reshape(len(paragraphs), -1)
    return Example("", list(map(np.int32, paragraphs)), {"similarity": graph}, np.int32(target))


def test_sources_are_cut_packed_and_padded_to_the_batch():
    examples = [example([[11, 12, 13, 14], [15], [16]]), example([[21, 22]])]
    source = batch_sources(examples, InputSettings(max_para_num=2, max_para_len=3))
    assert source.tokens.tolist() == [11, 12, 13, 15, 21, 22]
    assert source.positions.tolist() == [0, 1, 2, 0, 0, 1]
    assert source.paragraphs.tolist() == [0, 0, 0, 1, 0, 0]
    assert source.lengths.tolist() == [[3, 1], [2, 0]]
    assert source.grid.tolist() == [[[0, 1, 2], [3, 0, 0]], [[4, 5, 0], [0, 0, 0]]]
    assert source.slots.tolist() == [0, 1, 2, 3, 6, 7]
    assert source.cluster_grid.tolist() == [[0, 1, 2, 3], [4, 5, 0, 0]]
    assert source.graph.tolist() == [[[1, 2], [4, 5]], [[1, 0], [0, 0]]]


def test_nothing_is_padded_to_the_limits():
    assert batch_sources([example([[7]])], InputSettings()).grid.shape == (1, 1, 1)


def test_a_cut_target_still_ends():
    examples = [example([[7]], [1, 5, 6, 7, 8, 2]), example([[7]], [1, 9, 2])]
    target = batch_targets(examples, InputSettings(max_tgt_len=4))
    assert target.inputs.tolist() == [[1, 5, 6], [1, 9, 0]]
    assert target.labels.tolist() == [[5, 6, 2], [9, 2, 0]]
    assert target.weights.tolist() == [[1, 1, 1], [1, 1, 0]]
