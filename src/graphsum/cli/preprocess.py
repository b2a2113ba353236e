"""`graphsum preprocess`"""

from typing import Any

from graphsum.workflow.preprocess import Options as Options
from graphsum.workflow.preprocess import preprocess


def run(flags: dict[str, Any]) -> None:
    print(preprocess(**flags))
