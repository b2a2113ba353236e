"""Where the published files come from."""

from pydantic import Field

from graphsum.settings.base import Group


class DownloadSettings(Group):
    """The published files."""

    base_url: str = Field("https://graphsum.bj.bcebos.com/", pattern=r"^https?://.")
    """Their host, or a mirror with the same paths."""
