"""`graphsum download`"""

from typing import Annotated, Any

from graphsum.settings.base import Flag, validated
from graphsum.settings.download import DownloadSettings


class Options(DownloadSettings):
    """What to fetch."""

    name: Annotated[str, Flag.POSITIONAL]
    """vocab, multinews, wikisum or all; or one part, as in multinews-checkpoint, multinews-data
    and multinews-summaries."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.checkpoints.published import download, file_names

    for name in file_names(options.name):
        print(download(name, options))
