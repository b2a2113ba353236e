"""`graphsum vocab`"""

from typing import Any

from graphsum.workflow.vocab import Options as Options
from graphsum.workflow.vocab import vocab


def run(flags: dict[str, Any]) -> None:
    from graphsum.text import load_tokenizer

    path = vocab(**flags)
    print(f"{path}: {load_tokenizer(path).size} pieces")
