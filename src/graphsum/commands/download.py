"""`graphsum download`: the published files, into the cache."""

from typing import Annotated, Any

from graphsum.runtime.errors import UserError
from graphsum.settings.base import Flag, validated
from graphsum.settings.run import DownloadSettings


class Options(DownloadSettings):
    """What to fetch."""

    name: Annotated[str, Flag.POSITIONAL]
    """vocab, multinews, wikisum or all; or one part, as in multinews-checkpoint, multinews-data
    and multinews-summaries. Multi-News as text is multinews-corpus, or cut, multinews-500."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.checkpoints.published import FILES, GROUPS, download
    from graphsum.data.multinews import CORPORA

    names = [*GROUPS, *FILES, *CORPORA]
    if options.name not in names:
        raise UserError(f"nothing is named {options.name!r}; choose from {', '.join(names)}")
    if options.name in CORPORA:
        print(CORPORA[options.name](options))
        return
    for name in GROUPS.get(options.name, [options.name]):
        print(download(name, options))
