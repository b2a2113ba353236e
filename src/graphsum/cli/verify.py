"""`graphsum verify`"""

from typing import Any

from graphsum.display.console import log
from graphsum.settings.base import validated
from graphsum.settings.output import JsonSwitch
from graphsum.workflow import verify


class Options(verify.Options, JsonSwitch):
    common = (*verify.Options.common, "json")


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.cli.summaries import print_summary
    from graphsum.summarizer.summary import VerifiedSentence

    others = {name: flags[name] for name in flags.keys() - {"inputs", "candidates", "json"}}
    doubts = list[bool]()
    for summary in verify.verified(options.inputs, options.candidates, others):
        print_summary(summary, options.json, with_evidence=True)
        doubts += [s.doubtful for s in summary.sentences if isinstance(s, VerifiedSentence)]
    log.info(f"{sum(doubts):,} of {len(doubts):,} sentences are doubtful")
