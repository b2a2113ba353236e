"""Sentences to a text that can be read alone: each after its antecedents, and nothing twice."""

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from graphsum.extractive.antecedents import Antecedents, Need
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Indices, Passage, Vector, places_of
from graphsum.extractive.repeats import Repeats
from graphsum.extractive.soundness import (
    are_boilerplate,
    is_news,
    is_reporting,
    soundness,
    tells_event,
)
from graphsum.text.terms import content_terms, coverage
from graphsum.text.units import place_in_run

# Tuned on validation clusters, by ROUGE and by reading.
SHORTLIST = 20  # sentences that are weighed at each step
MOST_TRIED = 200  # for each one chosen, while none can be used
LONGEST_CHAIN = 5  # a sentence, with those that it brings along
MAIN = 2  # the first sentences of a summary, whose things `the` can point to from anywhere
SKIP = 0.45  # the score of a jump is divided by the sentences that it passes, plus 1, to this power
SETTLED = 150  # words after which a reader knows the story well enough to follow any jump
TIES = 2  # terms that a sentence that is jumped to should share with those first ones
LEAST_FLOW = 0.2  # under which a jump would surprise a reader too much to be made at all
KIN = 0.23  # cosine with the opening's document, under which another is about a side matter
ASIDE = 3  # surprises that a jump to a side matter counts as
TOPIC = 12  # sentences by which a document is compared with the one that opens
SHORTEST_JUMP = 13  # words of a sentence that is jumped to
FILLER = 0.85  # share of the last choice's score under which a jump to the end only fills
OPENING_BREVITY = 0.6  # in place of `Rules.brevity`, for the opening
OPENING_WEIGHT = 2  # the further power of a sentence's weight, when it is to open
TOP = 0.7  # share of the best score that an opening must have, in text that is not news
MOST_MERIT = 2  # times the median score, by which a sentence can make up for low fitness
SHORTEST = 6  # words of a sentence that is taken for its own sake
SCARCE = 2.2  # with fewer words than this many budgets, near repeats and any jump may fill it
PARAGRAPH_WORDS = 25, 60  # before a break between documents, and before one inside a document

# Likewise, for the sentence that opens a summary.
PLACES = 4  # the first whole sentences of a document, of which one may open
LATE = 0.5  # what is left of an opening's score for each sentence before it
RUN = 3  # sentences by which it is judged, each counting half as much as the last
NEWS = 1.5  # factor for one that says when something happened, or who reports it
UNLIKE_LEAD = 0.3  # what is left of its score, for each way in which it is unlike a lead
RETOLD = 0.35  # share of a subheading's terms that the lead below it has
HEAD = 3  # the first lines of a document, with its title


class Rules(NamedTuple):
    """What a stored checkpoint may do otherwise."""

    window: int = 150  # sentences whose scores are brought up to date at each step
    least_fitness: float = 0.25  # of a sentence that is worth no more than most
    brevity: float = 0.9  # a score is divided by the words to this power
    head: int = 3  # sentences in which a document may repeat itself, as a subheading does
    phrase: int = 6  # terms in a row, by which sentences of two documents say the same
    knows_leads: bool = True  # from what stands around them; and people must be introduced
    free_places: int = 1  # sentences of another document that a jump passes at no cost
    soon_settled: int = SETTLED  # where text is scarce, so that most gaps will be filled later
    most_unused: int = 70  # words; with more left over, news need no longer be told in order
    # What the score of a jump is multiplied by:
    unknown_thing: float = 0.5  # for each surprise, such as `the deal` that was not introduced
    to_news: float = 1.0  # in another document, to a sentence with a day or a source
    to_other: float = 0.8  # in another document, to any other sentence
    second_lead: float = 0.3  # to another document's lead, which tells the event again


class Composer:
    """Each document's sentences stay together and in their own order.

    `weight` and `fitness` multiply a sentence's score. With no weight it is used only as an
    antecedent, and with too little fitness not even so. Those in `first` are taken before all
    others as long as they fit, with their antecedents, and then no opening is sought.
    """

    def __init__(
        self,
        sentences: Sequence[Passage],
        hits: Hits,
        weight: Vector | None = None,
        fitness: Vector | None = None,
        first: Sequence[int] = (),
        rules: Rules = Rules(),  # noqa: B008
    ) -> None:
        weight = np.ones(len(sentences)) if weight is None else weight
        fitness = soundness(sentences) if fitness is None else fitness
        words = np.array([max(sentence.words, 1) for sentence in sentences])
        # A summary would rather end early than be filled up with what is probably not real text.
        worth = hits.gains() * weight / words + 1e-9
        is_weak = fitness * (worth / np.median(worth)).clip(1, MOST_MERIT) < rules.least_fitness
        is_weak[list(first)] = False
        # A reader steps over boilerplate: it is nobody's antecedent, and passing it is no jump.
        is_passed = is_weak & are_boilerplate(sentences) if is_weak.any() else is_weak
        self._kept = kept = np.flatnonzero(~is_passed | is_passed.all())
        self._sentences = sentences = [sentences[index] for index in kept.tolist()]
        self._weight, self._fitness = weight[kept], (fitness * ~is_weak)[kept]
        self._words, self._first = words[kept], np.searchsorted(kept, first).tolist()
        self._supply = words[~is_weak].sum()
        self._hits, self._rules = hits, rules
        self._documents = [sentence.document for sentence in sentences]
        self._places = places_of(sentences)
        fit = np.flatnonzero(self._fitness)
        fit_places = place_in_run(np.take(self._documents, fit))
        self._leads = set(fit[fit_places == 0].tolist())
        self._topics = defaultdict[int, Counter[str]](Counter)  # the terms early in each document
        for index in fit[fit_places < TOPIC].tolist():
            self._topics[self._documents[index]].update(sentences[index].analysis.terms)
        self._is_reporting = is_reporting(sentences)
        self._antecedents = Antecedents(
            sentences, self._leads if rules.knows_leads else (), rules.knows_leads
        )
        self._repeats = Repeats(sentences, set(fit[fit_places < rules.head].tolist()), rules.phrase)
        self._runs: dict[int, list[int]] = {}  # by document, in the order of their first use
        self._ranks: dict[int, int] = {}  # of the documents, in that order
        self._mentioned: dict[str, tuple[int, int]] = {}  # the position of each first mention
        self._is_chosen = np.zeros(len(sentences), bool)
        self._settled = SETTLED
        self._is_stuck = False  # whether news could not be told in order
        self._length = 0  # in words
        self._score = 0.0  # of the last choice

    def compose(
        self, budget: int, from_the_top: bool = True, is_lenient: bool = False
    ) -> list[list[Passage]]:
        """Paragraphs, never none. `from_the_top` opens with some document's own opening."""
        is_scarce = self._supply < SCARCE * budget
        self._settled = self._rules.soon_settled if is_scarce else SETTLED
        for index in self._first:
            choices = self._chain(index, is_forced=True), [index]
            fitting = (c for c in choices if c and self._length + self._words[c].sum() <= budget)
            self._take([] if self._is_chosen[index] else next(fitting, []))
        if from_the_top and not self._runs:
            self._take(self._opening(budget))
        if not is_lenient:
            self._fill(budget, is_strict=True)
            if self._is_opening_up() and budget - self._length > self._rules.most_unused:
                self._is_stuck = True
                self._fill(budget, is_strict=True)
        if is_lenient or is_scarce:
            self._fill(budget, is_strict=False)
        return list(self._paragraphs()) if self._runs else [[self._last_resort(budget)]]

    def _fill(self, budget: int, is_strict: bool) -> None:
        """Gains fall as a summary grows, so only the best of the old scores are worked out anew."""
        shortest = min(SHORTEST if is_strict else SHORTEST // 2 + 1, np.median(self._words))
        scores = self._gains() / self._words**self._rules.brevity
        pool = np.flatnonzero((shortest <= self._words) & (scores > 0))
        while len(pool := self._still_open(pool, budget - self._length)):
            follows = 1 + ((pool > 0) & self._is_chosen[pool - 1])  # puts it on the shortlist
            size = min(self._rules.window, len(pool))
            best = np.sort(np.argpartition(-scores[pool] * follows, size - 1)[:size])
            window = pool[best]
            scores[window] = self._gains(window) / self._words[window] ** self._rules.brevity
            ranked = window[np.argsort(-scores[window] * follows[best], kind="stable")]
            if found := self._best_chain(ranked, budget - self._length, is_strict):
                self._take(found)
            else:
                pool = np.delete(pool, best)

    def _still_open(self, pool: Indices, room: int) -> Indices:
        return pool[~self._is_chosen[pool] & (self._words[pool] <= room)]

    def _gains(self, indices: Indices | None = None) -> Vector:
        own = slice(None) if indices is None else indices
        return (self._hits.gains(self._kept[own]) + 1e-9) * self._weight[own] * self._fitness[own]

    def _opening(self, budget: int) -> list[int]:
        gains = self._gains() * self._weight**OPENING_WEIGHT / self._words**OPENING_BREVITY
        scores = _opening_scores(self._sentences, gains, self._fitness)
        if self._rules.knows_leads and self._is_reporting:
            scores = {index: score * self._lead_likeness(index) for index, score in scores.items()}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if not self._is_reporting and gains[ranked].max(initial=0) < TOP * gains.max():
            return []
        fitting = (i for i in ranked if SHORTEST <= self._words[i] <= budget and gains[i])
        return list(islice(filter(self._can_open, fitting), 1))

    def _lead_likeness(self, index: int) -> float:
        """A lead tells what happened. A subheading or a caption only stands where one would."""
        own = self._sentences[index]
        below = (other for other in range(index + 1, len(self._words)) if self._fitness[other])
        is_retold = any(
            (s := self._sentences[other]).document == own.document
            and s.paragraph > own.paragraph
            and s.words > own.words
            and coverage(own.analysis.term_set, s.analysis.term_set) >= RETOLD
            and self._can_open(other)
            for other in islice(below, 1)
        )
        faults = is_retold + (not tells_event(own.text)) + (own.words < SHORTEST_JUMP)
        faults += self._antecedents.starts_midway(index)
        return float(UNLIKE_LEAD**faults)

    def _can_open(self, index: int) -> bool:
        return self._chain(index) == [index] and not self._antecedents.needs_lead_in(index)

    def _best_chain(self, ranked: Indices, room: int, is_strict: bool) -> list[int]:
        best, highest = list[int](), 0.0
        most = MOST_TRIED * (1 + np.count_nonzero(self._is_chosen))
        for tried, index in enumerate(ranked[:most].tolist()):
            if best and tried >= SHORTLIST:
                break
            if self._repeats.is_repeat(index, is_strict):
                continue
            needed = self._chain(index, is_strict)
            if needed and (words := self._words[needed].sum()) <= room:
                score = self._gains(np.array(needed)).sum() / words**self._rules.brevity
                score *= self._flow(needed[0], is_strict)
                follows = needed[0] > 0 and self._is_chosen[needed[0] - 1]
                is_last = room - words < SHORTEST_JUMP and not follows
                if is_last and self._is_opening_up() and score < FILLER * self._score:
                    continue
                repeats = (self._repeats.is_repeat(other, is_strict) for other in needed)
                if score > highest and not any(repeats):
                    best, highest = needed, score
        self._score = highest or self._score
        return best

    def _chain(self, index: int, is_strict: bool = True, is_forced: bool = False) -> list[int]:
        """It and the sentences that it must bring along, or none if it cannot be used."""
        needed, pending = {index}, [index]
        opening = [] if is_forced else list(islice(self._chosen(), 1))
        while pending:
            current = pending.pop()
            displaces = any(self._is_with(current, first) and current < first for first in opening)
            if displaces or len(needed) > LONGEST_CHAIN or not self._fitness[current]:
                return []
            for need in self._antecedents.needs(current):
                if self._is_met(need, current, [other for other in needed if other < current]):
                    continue
                # That a noun points back is only a guess, and a poor one if it is to a title.
                if need.mention.islower() and not (
                    is_strict and need.antecedent is not None and self._fitness[need.antecedent]
                ):
                    continue
                if need.antecedent is None:
                    return []
                needed.add(need.antecedent)
                pending.append(need.antecedent)
        return sorted(needed)

    def _is_met(self, need: Need, index: int, brought: Sequence[int]) -> bool:
        """By what a reader would have read on reaching the sentence."""
        mention, antecedent, is_subject = need
        if antecedent is not None and (antecedent in brought or self._is_chosen[antecedent]):
            return True
        here = self._position(index)
        if is_subject:
            read = takewhile(lambda other: self._position(other) < here, self._chosen())
            brought = list(islice(chain(read, brought), MAIN))
        elif self._mentioned.get(mention, here) < here:
            return True
        return any(mention in self._antecedents.mentions(other) for other in brought)

    def _position(self, index: int) -> tuple[int, int]:
        """Where it stands in the summary, or would stand."""
        return self._ranks.get(self._documents[index], len(self._ranks)), index

    def _flow(self, index: int, is_strict: bool) -> float:
        """What is left of a sentence's score, for the jump that it would take to get there."""
        run = self._runs.get(self._documents[index], [])
        earlier = bisect_left(run, index)
        passed = index - run[earlier - 1] - 1 if earlier else self._places[index]
        if not (self._runs and is_strict) or (run and not passed):
            return 1.0
        if not self._is_opening_up():
            is_wary = self._is_stuck and self._length < self._settled
            surprises = self._surprises(index) if is_wary else 0
            return float(self._fitness[index] * self._rules.unknown_thing**surprises)
        is_slight = self._words[index] < SHORTEST_JUMP or self._fitness[index] < 1
        if is_slight or self._antecedents.needs_lead_in(index):
            return 0.0
        if (flow := self._rules.unknown_thing ** self._surprises(index)) < LEAST_FLOW:
            return 0.0
        if not run:
            is_reported = is_news(self._sentences[index].text)
            flow *= self._rules.to_news if is_reported else self._rules.to_other
            flow *= self._rules.second_lead if index in self._leads else 1
            passed = max(passed - self._rules.free_places, 0)
        return float(flow / (1 + passed) ** SKIP)

    def _surprises(self, index: int) -> int:
        """In how many ways the summary so far would leave a reader unprepared for it."""
        here, things = self._position(index), self._antecedents.taken_as_known(index)
        unknown = sum(all(self._mentioned.get(n, here) >= here for n in nouns) for nouns in things)
        main = list(islice(self._chosen(), MAIN))
        told = {term for other in main for term in self._sentences[other].analysis.terms}
        is_untied = len(told & self._sentences[index].analysis.term_set) < TIES
        is_aside = _cosine(*(self._topics[self._documents[i]] for i in (index, main[0]))) < KIN
        return unknown + self._antecedents.starts_midway(index) + is_untied + ASIDE * is_aside

    def _is_opening_up(self) -> bool:
        """Whether the reader is still learning the story, which news tells in order."""
        return self._is_reporting and not self._is_stuck and self._length < self._settled

    def _take(self, indices: Sequence[int]) -> None:
        for index in indices:
            self._ranks.setdefault(self._documents[index], len(self._ranks))
            insort(self._runs.setdefault(self._documents[index], []), index)
            here = self._position(index)
            for mention in self._antecedents.mentions(index):
                self._mentioned[mention] = min(self._mentioned.get(mention, here), here)
            self._is_chosen[index] = True
            self._length += int(self._words[index])
            self._hits.spend(self._kept[index])
            self._repeats.add(index)

    def _chosen(self) -> Iterator[int]:
        return chain.from_iterable(self._runs.values())

    def _is_with(self, index: int, other: int) -> bool:
        return self._documents[index] == self._documents[other]

    def _paragraphs(self) -> Iterator[list[Passage]]:
        paragraph = [next(self._chosen())]
        for before, index in pairwise(self._chosen()):
            is_tied = self._is_with(before, index) and (
                self._antecedents.on_previous(index)
                or self._sentences[before].paragraph == self._sentences[index].paragraph
            )
            least = PARAGRAPH_WORDS[self._is_with(before, index)]
            if not is_tied and self._words[paragraph].sum() >= least:
                yield [self._sentences[each] for each in paragraph]
                paragraph = []
            paragraph.append(index)
        yield [self._sentences[each] for each in paragraph]

    def _last_resort(self, budget: int) -> Passage:
        """When no sentence both fits and stands alone."""
        gains = (self._hits.gains(self._kept) + 1e-9) * self._weight * (self._fitness + 0.1)
        fits = self._words <= budget
        return self._sentences[int((gains * (fits if fits.any() else 1)).argmax())].cut(budget)


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    product = sum(count * other[term] for term, count in one.items())
    return product / (math.hypot(*one.values()) * math.hypot(*other.values()) or 1)


def _opening_scores(sentences: Sequence[Passage], gains: Vector, sound: Vector) -> dict[int, float]:
    """Of the sentences that may state the main event."""
    documents, whole = np.array([s.document for s in sentences]), np.flatnonzero(sound)
    places = place_in_run(documents[whole])
    early, places = whole[places < PLACES], places[places < PLACES]
    run = gains.copy()
    for ahead in range(1, RUN):
        run[:-ahead] += gains[ahead:] * (documents[ahead:] == documents[:-ahead]) / 2**ahead
    scores = run[early] * sound[early] ** 2 * LATE**places
    scores *= [NEWS if is_news(sentences[index].text) else 1 for index in early.tolist()]
    scores *= 1 + _echoes(sentences, early.tolist(), sound)
    return dict(zip(early.tolist(), scores.tolist(), strict=True))


def _echoes(sentences: Sequence[Passage], candidates: Sequence[int], sound: Vector) -> Vector:
    """How many terms each shares with titles and with the heads of other documents."""
    heads = np.flatnonzero(places_of(sentences) < HEAD).tolist()
    terms = list(map(set, content_terms([sentences[i].text for i in [*heads, *candidates]])))
    # A title counts for its own document too, so it is filed under none.
    holders = {
        (term, sentences[index].document if sound[index] else -1 - index)
        for index, own in zip(heads, terms, strict=False)
        for term in own
    }
    counts = Counter(term for term, _ in holders)
    return np.array(
        [
            sum(counts[term] > ((term, sentences[index].document) in holders) for term in own)
            for index, own in zip(candidates, terms[len(heads) :], strict=True)
        ]
    )
