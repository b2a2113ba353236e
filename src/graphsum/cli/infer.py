"""`graphsum infer`"""

from typing import Any

from graphsum.workflow.infer import Options as Options
from graphsum.workflow.infer import infer


def run(flags: dict[str, Any]) -> None:
    if printed := str(infer(**flags)):
        print(printed)
