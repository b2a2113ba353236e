"""`graphsum train`"""

from typing import Any

from graphsum.workflow.train import Options as Options
from graphsum.workflow.train import run_training


def run(flags: dict[str, Any]) -> None:
    if printed := str(run_training(flags).predictions or ""):
        print(printed)
