"""Sentences to a text that can be read alone: each after its antecedents, and nothing twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np

from graphsum.extractive.antecedents import Antecedents
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Passage, Vector, places_of
from graphsum.extractive.repeats import Repeats
from graphsum.extractive.soundness import is_news, is_reporting, soundness
from graphsum.text.terms import content_terms
from graphsum.text.units import place_in_run

# Tuned on validation clusters, by ROUGE and by reading.
SHORTLIST = 20  # sentences that are weighed at each step
MOST_TRIED = 200  # for each one chosen, while none can be used
LONGEST_CHAIN = 5  # a sentence, with those that it brings along
MAIN = 2  # the first sentences of a summary, whose things `the` can point to from anywhere
BREVITY = 0.9  # a score is divided by the words to this power
NEW_DOCUMENT = 0.9  # what is left of the score of a jump to another document
SKIP = 0.45  # the score of a jump is divided by the sentences that it passes, plus 1, to this power
SETTLED = 150  # words after which a reader knows the story well enough to follow any jump
SHORTEST_JUMP = 13  # words of a sentence that is jumped to
FILLER = 0.85  # share of the last choice's score under which a jump to the end only fills
OPENING_BREVITY = 0.6  # in place of BREVITY, for the opening
OPENING_WEIGHT = 2  # the further power of a sentence's weight, when it is to open
TOP = 0.7  # share of the best score that an opening must have, in text that is not news
SHORTEST = 6  # words of a sentence that is taken for its own sake
SCARCE = 2.2  # with fewer words than this many budgets, near repeats and any jump may fill it
PARAGRAPH_WORDS = 25, 60  # before a break between documents, and before one inside a document

# Likewise, for the sentence that opens a summary.
PLACES = 4  # the first whole sentences of a document, of which one may open
LATE = 0.5  # what is left of an opening's score for each sentence before it
RUN = 3  # sentences by which it is judged, each counting half as much as the last
NEWS = 1.5  # factor for one that says when something happened, or who reports it
HEAD = 3  # the first lines of a document, with its title


class Composer:
    """Each document's sentences stay together and in their own order."""

    def __init__(
        self, sentences: Sequence[Passage], hits: Hits, weight: Vector | None = None
    ) -> None:
        self._sentences, self._hits = sentences, hits
        self._words = np.array([max(sentence.words, 1) for sentence in sentences])
        self._documents = [sentence.document for sentence in sentences]
        self._places = places_of(sentences)
        self._weight = np.ones(len(sentences)) if weight is None else weight
        self._is_reporting = is_reporting(sentences)
        self._sound = soundness(sentences)
        self._antecedents, self._repeats = Antecedents(sentences), Repeats(sentences)
        self._runs: dict[int, list[int]] = {}  # by document, in the order of their first use
        self._score = 0.0  # of the last choice

    def compose(
        self, budget: int, from_the_top: bool = True, is_lenient: bool = False
    ) -> list[list[Passage]]:
        """Paragraphs, never none. `from_the_top` opens with some document's own opening."""
        room = budget - self._take(self._opening(budget) if from_the_top else [])
        if not is_lenient:
            room = self._fill(room, is_strict=True)
        if is_lenient or self._words.sum() < SCARCE * budget:
            self._fill(room, is_strict=False)
        return list(self._paragraphs()) if self._runs else [[self._last_resort(budget)]]

    def _fill(self, room: int, is_strict: bool) -> int:
        """Returns the words that are left."""
        while taken := self._take(self._best_chain(room, is_strict)):
            room -= taken
        return room

    def _gains(self) -> Vector:
        return (self._hits.gains() + 1e-9) * self._weight * self._sound

    def _opening(self, budget: int) -> list[int]:
        gains = self._gains() * self._weight**OPENING_WEIGHT / self._words**OPENING_BREVITY
        ranked = _ranked_openings(self._sentences, gains, self._sound)
        if not self._is_reporting and gains[ranked].max(initial=0) < TOP * gains.max():
            return []
        fitting = (index for index in ranked if SHORTEST <= self._words[index] <= budget)
        return list(islice(filter(self._can_open, fitting), 1))

    def _can_open(self, index: int) -> bool:
        return self._chain(index) == [index] and not self._antecedents.needs_lead_in(index)

    def _best_chain(self, room: int, is_strict: bool) -> list[int]:
        gains = self._gains()
        shortest = min(SHORTEST if is_strict else SHORTEST // 2 + 1, np.median(self._words))
        scores = gains / self._words**BREVITY * (shortest <= self._words) * (self._words <= room)
        scores[self._chosen()] = 0
        scores[[i + 1 for i in self._chosen() if i + 1 < len(scores)]] *= 2  # on the shortlist
        best, highest = list[int](), 0.0
        most = min((scores > 0).sum(), MOST_TRIED * (1 + len(self._chosen())))
        for tried, index in enumerate(np.argsort(-scores, kind="stable")[:most]):
            if best and tried >= SHORTLIST:
                break
            if self._repeats.is_repeat(int(index), is_strict):
                continue
            needed = self._chain(int(index), is_strict)
            if needed and (words := self._words[needed].sum()) <= room:
                score = gains[needed].sum() / words**BREVITY * self._flow(needed[0], is_strict)
                is_last = room - words < SHORTEST_JUMP and needed[0] - 1 not in self._chosen()
                if is_last and self._is_opening_up() and score < FILLER * self._score:
                    continue
                repeats = (self._repeats.is_repeat(other, is_strict) for other in needed)
                if score > highest and not any(repeats):
                    best, highest = needed, score
        self._score = highest or self._score
        return best

    def _chain(self, index: int, is_strict: bool = True) -> list[int]:
        """It and the sentences that it must bring along, or none if it cannot be used."""
        needed, pending, opening = {index}, [index], self._chosen()[:1]
        while pending:
            current = pending.pop()
            displaces = any(self._is_with(current, first) and current < first for first in opening)
            if displaces or len(needed) > LONGEST_CHAIN or not self._sound[current]:
                return []
            for mention, antecedent, is_subject in self._antecedents.needs(current):
                met = [*self._before(current), *(other for other in needed if other < current)]
                told = met[:MAIN] if is_subject else met
                if antecedent in met or any(mention in self._antecedents.mentions(i) for i in told):
                    continue
                # That a noun points back is only a guess, and a poor one if it is to a title.
                if mention.islower() and not (
                    is_strict and antecedent is not None and self._sound[antecedent]
                ):
                    continue
                if antecedent is None:
                    return []
                needed.add(antecedent)
                pending.append(antecedent)
        return sorted(needed)

    def _before(self, index: int) -> Iterator[int]:
        """The chosen sentences that a reader would have met on reaching it."""
        for document, run in self._runs.items():
            if document == self._documents[index]:
                yield from (other for other in run if other < index)
                return
            yield from run

    def _flow(self, index: int, is_strict: bool) -> float:
        """What is left of a sentence's score, for the jump that it would take to get there."""
        run = self._runs.get(self._documents[index])
        last = max((other for other in run or () if other < index), default=None)
        passed = self._places[index] if last is None else index - last - 1
        if not (self._runs and is_strict) or (run and not passed):
            return 1.0
        if not self._is_opening_up():
            return float(self._sound[index])
        is_slight = self._words[index] < SHORTEST_JUMP or self._sound[index] < 1
        if is_slight or self._antecedents.needs_lead_in(index):
            return 0.0
        return float((1 if run else NEW_DOCUMENT) / (1 + passed) ** SKIP)

    def _is_opening_up(self) -> bool:
        """Whether the reader is still learning the story, which news tells in order."""
        return self._is_reporting and bool(self._words[self._chosen()].sum() < SETTLED)

    def _take(self, indices: Sequence[int]) -> int:
        """Returns their words."""
        for index in indices:
            run = self._runs.setdefault(self._documents[index], [])
            run[:] = sorted([*run, index])
            self._hits.spend(index)
            self._repeats.add(index)
        return int(self._words[list(indices)].sum())

    def _chosen(self) -> list[int]:
        return list(chain(*self._runs.values()))

    def _is_with(self, index: int, other: int) -> bool:
        return self._documents[index] == self._documents[other]

    def _paragraphs(self) -> Iterator[list[Passage]]:
        paragraph = self._chosen()[:1]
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
        gains = (self._hits.gains() + 1e-9) * self._weight * (self._sound + 0.1)
        fits = self._words <= budget
        return self._sentences[int((gains * (fits if fits.any() else 1)).argmax())].cut(budget)


def _ranked_openings(sentences: Sequence[Passage], gains: Vector, sound: Vector) -> list[int]:
    """The sentences that may state the main event, best first."""
    documents, whole = np.array([s.document for s in sentences]), np.flatnonzero(sound)
    places = place_in_run(documents[whole])
    early, places = whole[places < PLACES], places[places < PLACES]
    run = gains.copy()
    for ahead in range(1, RUN):
        run[:-ahead] += gains[ahead:] * (documents[ahead:] == documents[:-ahead]) / 2**ahead
    scores = run[early] * sound[early] ** 2 * LATE**places
    scores *= [NEWS if is_news(sentences[index].text) else 1 for index in early.tolist()]
    scores *= 1 + _echoes(sentences, early.tolist(), sound)
    return list(early[np.argsort(-scores, kind="stable")].tolist())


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
