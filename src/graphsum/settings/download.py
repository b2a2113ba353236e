"""Where the published files come from."""

from pydantic import Field

from graphsum.settings.base import Group

RELEASE_HOST = "https://graphsum.bj.bcebos.com/"


class DownloadSettings(Group):
    """The published files."""

    base_url: str = Field(RELEASE_HOST, pattern=r"^https?://.")
    """Their host, or a mirror with the same paths."""
