"""The `graphsum` command.

Each command is a module here with an `Options` class and `run(flags)`. Only the one that was
asked for is imported, and it imports Paddle only once its flags are known to be valid.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from graphsum._version import __version__
from graphsum.commands.streams import (
    STANDARD_OUTPUT,
    discard_output,
    flush_notes,
    print_error,
    standard_streams,
)
from graphsum.runtime.errors import GraphSumError, UserError, required_packages
from graphsum.runtime.files import NO_ROOM
from graphsum.runtime.paddle_state import allow_heap_tuning, prepare_for_paddle
from graphsum.runtime.parallel import use_every_core
from graphsum.runtime.processes import command_lifetime, started_by_launcher

COMMANDS = {
    "summarize": "Summarize your own documents, or each cluster of a corpus.",
    "inspect": "Describe a corpus or shards: sizes, what is cut, faults.",
    "vocab": "Train a SentencePiece vocabulary on a corpus.",
    "preprocess": "Turn a corpus into shards of ids and graphs.",
    "ranker": "Make a paragraph ranker, from a corpus or a selector.",
    "presets": "List the presets that --config takes.",
    "train": "Train a model, or resume its run. With no arguments, the synthetic demo.",
    "average": "Average the weights of a run's last checkpoints.",
    "infer": "Decode a test set with a checkpoint, and score it.",
    "doctor": "Check that this machine computes correctly, and measure what it can take.",
    "evaluate": "Score summaries against references.",
    "verify": "Check each sentence of any summary against its sources.",
    "compare": "Put several systems in one table, with intervals and significance.",
    "experiment": "Train, decode and compare a grid of systems.",
    "download": "Fetch the 2020 release's published files, or Multi-News.",
    "reproduce": "Decode with a published checkpoint, and compare with the published results.",
    "sheets": "Write blinded ranking sheets for a human evaluation.",
    "ratings": "Turn filled ranking sheets into ratings and t-tests.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    allow_heap_tuning()
    prepare_for_paddle()
    use_every_core()
    try:
        with command_lifetime(), standard_streams(), required_packages():
            _dispatch(*(sys.argv[1:] if arguments is None else arguments))
    except GraphSumError as error:
        print_error(str(error))
        return error.exit_code
    except BrokenPipeError:  # `graphsum … | head`
        discard_output()
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print_error(f"{place}{error.strerror or error}")
        if error.filename == STANDARD_OUTPUT:
            discard_output()
        mistake = error.filename and error.errno not in NO_ROOM
        return UserError.exit_code if mistake else GraphSumError.exit_code
    except KeyboardInterrupt:
        print_error("interrupted")
        return 130
    return 0


def run_and_exit(*command: str) -> NoReturn:
    """For a script, which owns its process."""
    status = main([*command, *sys.argv[1:]])
    flush_notes()
    if started_by_launcher():
        # Paddle's teardown of a process group can crash, and a finished run would count as failed.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _dispatch(name: str = "--help", *arguments: str) -> None:
    if name in ("-h", "--help", "help"):
        print("usage: graphsum COMMAND [--help] ...\n       graphsum --version\n")
        print(*(f"  {command:<12}{purpose}" for command, purpose in COMMANDS.items()), sep="\n")
    elif name == "--version":
        print(f"graphsum {__version__}")
    elif name in COMMANDS:
        # Until here, only the standard library: --help is instant, and a missing package is named.
        from graphsum.commands.flags import parse_flags
        from graphsum.runtime.console import show_notes

        show_notes()
        command = import_module(f"graphsum.commands.{name}")
        command.run(parse_flags(name, COMMANDS[name], command.Options, arguments))
    else:
        raise UserError(f"unknown command {name!r}; choose from {', '.join(COMMANDS)}")
