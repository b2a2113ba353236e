"""What a sentence takes as known, and which sentence tells it. English, and Chinese openings."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from graphsum.extractive.passages import Passage
from graphsum.text.cues import opens_with_link
from graphsum.text.lexicon import stop_words, word_set
from graphsum.text.names import People
from graphsum.text.porter import stem

FARTHEST_NAME = 200  # sentences before a surname, in which the full name is sought

_OPENS_BACK = re.compile(
    r"""\W*(?:
        such | both | neither | either | another | others? | second | third | next | plus | or | nor
      | the\ (?:two|three|four|pair)\b | of\ the\ \d+ | among\ (?:th[eo]se|them) | here
      | there(?!\W*(?:is|are|was|were|ha|will|s\b)) | which | because | not | no, | yes | well,
      | thanks | even | after\ all | of\ course | rather | worse | specifically | based\ on
      | in\ (?:turn|all|short) | (?:when\ )?asked | (?:once\ )?again | eventually | soon
      | at\ least\ th(?:at|is) | speaking\ of | just\ look | presumably | publicly | privately
      | at\ (?:first|one\ point) | (?:\w+\ ){1,3}(?:later|earlier|after(?:wards?|\ that))(?=,)
    )(?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"""^(?:\S+\ ){0,9}?(?:
        also | however | though, | meanwhile | instead(?!\ of) | then | too[,.] | nonetheless
      | nevertheless | therefore | likewise | similar(?:ly)? | for\ (?:example|instance)
      | agree[sd][,.] | disagree[sd]? | responded | replied | echoed | countered
    )(?!\w)
    | ^(?:\S+\ ){0,6}?this\ (?!
        week | year | month | morning | afternoon | evening | summer | winter | fall | spring
    )
    | ^(?:\S+\ ){1,8}?\w+ed\ it\b(?!\ (?:is|was|has|had|w[io])|['’])
    | \b(?:added|adds|continued|continues|went\ on)(?:\ that|\ to\ say|[.:,])
    | \b(?:
        that(?=[.,]|\ (?:as|to|with)\b) | these | those(?!\ who) | at\ the\ time
      | the\ (?:latter|other|same) | as\ well[.,] | did\ so
      | th(?:at|e\ next|e\ following)\ (?:day|night|time|year|point|morning)
      | (?:of|to|into|in|on|for|by|with|about|from|after|before|against|over)\ that(?=\ \w)
    )(?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_MIDWAY = re.compile(
    r"\b(?:to|in|at|of|for) that \w|^(?:In it|If (?:only|so|not)|More of|One (?:problem|reason))\b"
)
_POINTS = re.compile(
    r"\b(?:it|its|this|that|these|those|s?he|hi[ms]|her|the[ymn]|their|and|but|so)\b", re.IGNORECASE
)
_PERSONAL = re.compile(r"\b(?:(s?he|him|his|her)|they|them|their)\b", re.IGNORECASE)
_PERSON = re.compile(
    r"\b(?:[a-z]*(?:man|[^t]er|ter|or|ist|ant|ent|ian|ee|old)|boy|girl|child|teen|son|wife|husband|mom"
    r"|dad|baby|judge|chief|star|suspect|victim|official|source|person|pope|king|queen)\b"
)
_SEVERAL = re.compile(
    r"\w\w[^\Ws]s\b|\b(?:police|people|children|men|women|couple|family|team|and)\b"
)
_SPEAKER = re.compile(r"(?:^|[,”] )([A-Z][a-z]+) (?:said|says|told|wrote|added)\b")
_TITLED = re.compile(r"\b(?:M[rs]s?|Dr)\.? ([A-Z][a-z]+)\b(?![ .-] ?[A-Z])")
_DEFINITE = re.compile(r"\b[Tt]he ((?:[\w-]+ ){0,3}[\w-]+)")
_SELF_EXPLAINING = word_set("antecedents", "self-explaining")
_SPECIFYING = word_set("antecedents", "specifying")
_AFTER_NOUN = re.compile(
    r"\w+ed$|\w+ly$|sa(?:id|ys?)$|told$|found$|took$|came$|began$|[cw]ould$|may$"
)


class Need(NamedTuple):
    mention: str  # that an earlier sentence must make; empty if only `antecedent` will do
    antecedent: int | None  # an earlier sentence of its document that makes it
    is_subject: bool = False  # then a mention in passing may be of another thing


class Antecedents:
    """Worked out for a sentence only when it is asked about."""

    def __init__(
        self, sentences: Sequence[Passage], leads: Container[int] = (), introduces: bool = False
    ) -> None:
        """`leads` follow nothing but a headline or the like, and so count as first.

        If it `introduces`, a speaker or a `Mr. Pell` needs the sentence that says who that is, and
        fewer nouns pass for the person of a pronoun.
        """
        self._leads, self._introduces = leads, introduces
        self._sentences, self._people = sentences, People(s.text for s in sentences)
        self._is_cased = any(sentence.analysis.inner_capitals for sentence in sentences)
        self.needs, self.mentions = cache(self._needs), cache(self._mentions)

    def on_previous(self, index: int) -> bool:
        text = self._sentences[index].text
        own = self._own_words(index)
        is_quotation = own.startswith("“”") and len(text) - len(own) > 25  # not a title
        if is_quotation and (len(own.split()) < 5 or _POINTS.search(text[:40])):
            return True
        if opens_with_link(own) or _OPENS_BACK.match(own):
            return True
        # The cues of a first sentence are false alarms.
        is_first = index in self._leads or next(self._earlier(index), None) is None
        return not is_first and bool(_POINTS_BACK.search(own) or self._has_loose_pronoun(own))

    def needs_lead_in(self, index: int) -> bool:
        """Whether it reads well only after the sentences before it, as a long quotation does."""
        quotations = self._sentences[index].analysis.quotations
        return quotations.text[0] in '"“' or 2 * len(quotations.replaced("")) < len(quotations.text)

    def starts_midway(self, index: int) -> bool:
        """Whether it points back, even as a first sentence: its page may have lost its top."""
        own = self._own_words(index)
        return bool(_MIDWAY.search(own) or _TITLED.search(own))

    def taken_as_known(self, index: int) -> list[list[str]]:
        """For each thing that it calls `the`, the stems that may name it."""
        return [nouns for nouns, _ in _taken_as_known(self._own_words(index))]

    def _own_words(self, index: int) -> str:
        """Without what others said."""
        return self._sentences[index].analysis.quotations.replaced("“”")

    def _needs(self, index: int) -> tuple[Need, ...]:
        text, earlier = self._sentences[index].text, list(self._earlier(index))
        previous = earlier[0] if earlier else None
        needs = [Need("", previous)] if self.on_previous(index) else []
        for name in self._people.cut_short(text):
            antecedent = next((i for i in earlier if name in self.mentions(i)), None)
            if antecedent is not None or name in _SPEAKER.findall(text):
                needs.append(Need(name, antecedent))
        own = self._own_words(index)
        if self._introduces:
            needs += self._introductions(index, own)
        speakers = (([stem(name.lower())], False) for name in _SPEAKER.findall(own))
        for nouns, is_subject in (*speakers, *_taken_as_known(own)):
            found = [(noun, i) for noun in nouns for i in earlier if noun in self.mentions(i)]
            if found:
                same = [(noun, i) for noun, i in found if noun == found[0][0]]
                needs.append(Need(*same[0 if is_subject else -1], is_subject))
            elif earlier and ((is_subject and not nouns[1:]) or _PERSON.fullmatch(nouns[0])):
                needs.append(Need(nouns[0], previous, is_subject))
        return tuple(needs)

    def _introductions(self, index: int, own: str) -> Iterator[Need]:
        earlier = list(self._earlier(index, most=FARTHEST_NAME))
        for name in dict.fromkeys(_SPEAKER.findall(own) + _TITLED.findall(own)):
            in_full = re.compile(rf"\b(?!M[rs]s?\.)[A-Z][\w.]*[”\"]? {name}\b")
            if name.lower() in stop_words() or in_full.search(own):
                continue
            found = (i for i in reversed(earlier) if in_full.search(self._sentences[i].text))
            if (antecedent := next(found, None)) is not None:
                yield Need(name, antecedent)

    def _mentions(self, index: int) -> frozenset[str]:
        """Its stems in lower case, and with a capital the names that it gives in full."""
        text = self._sentences[index].text
        return frozenset(
            [*map(stem, re.findall(r"\w+", text.lower())), *self._people.in_full(text)]
        )

    def _earlier(self, index: int, most: int = 40) -> Iterator[int]:
        """The sentences before it in its document, the nearest first."""
        for other in range(index - 1, max(index - most, -1), -1):
            if self._sentences[other].document == self._sentences[index].document:
                yield other

    def _has_loose_pronoun(self, text: str) -> bool:
        if not (pronoun := _PERSONAL.search(text)):
            return False
        before = text[: pronoun.start()]
        if not pronoun[1]:
            # `Them` is seldom the subject, so it needs a second plural.
            return len(_SEVERAL.findall(before)) < 1 + (pronoun[0] == "them")
        if text[1:].islower() and not (self._introduces and self._is_cased):  # names cannot be seen
            return len(before.split()) < 3 or before.rstrip().endswith("“”")
        is_speaker = re.match(r" (?:said|says|told|wrote|explained)\b", text[pronoun.end() :])
        if is_speaker and before.rstrip().endswith((",", "“”")):
            return True
        if self._introduces:  # many a noun only looks like a person: `In a statement, he said`
            if pronoun[0].lower() in ("he", "she") and before.endswith(", "):
                return not self._people.has_person(before)
            before = before.replace("ment", "")
        return not (self._people.has_person(before) or _PERSON.search(before))


def _taken_as_known(text: str) -> Iterator[tuple[list[str], bool]]:
    """For each phrase that only `the` introduces: the stems that may be its noun, the likelier
    first, and whether it opens the sentence."""
    for found in _DEFINITE.finditer(text):
        words = [*found[1].split(), ""]
        ends = (
            place
            for place, word in enumerate(words)
            if not word or word in stop_words() or (place and _AFTER_NOUN.match(word))
        )
        phrase, is_subject = words[: next(ends)], found.start() == 0
        is_name = not (phrase and phrase[-1].islower() and phrase[:2][-1].islower())
        if is_name or words[len(phrase)] in _SPECIFYING:
            continue
        if is_subject and phrase[1:] and phrase[1].endswith("s"):  # a verb, probably
            phrase = phrase[:1]
        nouns = [stem(word.rpartition("-")[2].lower()) for word in reversed(phrase[:2])]
        said_here = map(stem, re.findall(r"\w+", text[: found.start()].lower()))
        if _SELF_EXPLAINING.isdisjoint(phrase) and nouns[0] not in said_here:
            yield nouns, is_subject
