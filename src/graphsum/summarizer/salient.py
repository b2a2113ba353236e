"""Summaries of the sentences that a salience model picks."""

from dataclasses import dataclass, field
from pathlib import Path

from graphsum.corpus import Cluster
from graphsum.extractive.documents import spoken_sentences
from graphsum.extractive.salience import read_salience
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.briefs import Line, assembled, briefs_of, current, with_strays, within
from graphsum.summarizer.extractive import Extractive, plan_of
from graphsum.summarizer.summary import Summary


@dataclass(frozen=True)
class Salient(Extractive):
    model: Path = field(kw_only=True)

    def summarize_one(self, request: Request, cluster: Cluster) -> Summary:
        plan = with_strays(plan_of(cluster, request, self.judge), cluster)
        if plan.blank.problem:
            return plan.blank
        sentences = current(spoken_sentences(plan.labels.records), plan)
        briefs, stories = briefs_of(plan, cluster, request.max_words or DEFAULT_WORDS), []
        for brief in briefs:
            documents = set(brief.part.story.documents)
            own = [sentence for sentence in sentences if sentence.document in documents]
            picked = own and read_salience(self.model).summary(own, brief.words or DEFAULT_WORDS)
            told = within(brief.dated(list(map(Line.quoting, picked))), brief.words)
            stories.append(told or brief.extract())
        return assembled(plan.blank, briefs, stories)
