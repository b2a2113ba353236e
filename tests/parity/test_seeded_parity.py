"""The record that `graphsum doctor` checks. It needs no data and no download."""

import pytest

from graphsum.commands.doctor import parity


@pytest.mark.usefixtures("each_kernel_form")
@pytest.mark.parametrize(
    ("preset", "clusters"), [("multinews", 3), pytest.param("wikisum", 2, marks=pytest.mark.slow)]
)
def test_losses_ids_and_scores_are_the_releases(preset, clusters):
    assert parity.check(preset).startswith(f"{clusters} of {clusters} searches give the release's")
