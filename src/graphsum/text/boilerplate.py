"""What a page has beside its story: captions, credits, datelines, bylines, pleas and notices."""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_AGENCY = r"(?:ap|afp|epa|upi|reuters|cnn\w*|getty(?: images)?|associated press|shutterstock|alamy)"
_PICTURE = r"(?:photo(?:graph)?|picture|image|illustration|screen ?shot|video)s?"
_POSES = r"(?:speak|hold|walk|pose|arrive|stand|sit|smile|wave|attend|gesture|listen|perform)s"
_SIDE = r"(?:(?:second |third )?from |far |front |top )?(?:left|right|cent(?:er|re)|above|below)"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’]+(?:[ -][A-ZÀ-Þ][A-ZÀ-Þ.'’]+){0,3}(?:, (?:[A-Z][\w.]+ ?){1,3})?"
_DASH = r"(?:[—–―_]|--|-(?= ))"


def _any_of(*patterns: str) -> re.Pattern[str]:
    """For text in lower case, which is searched far faster than with IGNORECASE."""
    return re.compile("|".join(patterns))


_CREDIT = _any_of(
    rf"(?:^|[.(\[|] ?)(?:file )?{_PICTURE}(?: credit| courtesy| source)?(?: ?:| by | courtesy )",
    r"\b(?:(?:image|media|photo) (?:caption|copyright|credit)|(?:hide|toggle) caption)\b",
    rf"\b{_AGENCY}(?: photo| images)? ?/|/ ?{_AGENCY}\b|\b(?:getty images|via ap|ap photo)\b",
    r"\| [\w ]+/\w+|图片来源|[（(](?:资料图|图)[^）)]{0,12}[）)]|记者.{2,4} ?摄",
)
_DESCRIPTION = _any_of(
    r"^(?:file ?[-–—:]|enlarge|slideshow|pictured)",
    r"^(?:the scene (?:of|at|outside)|an? (?:\w+ )?view of)",
    rf"\b(?:file|in (?:this|an undated)[^;]{{0,40}}) {_PICTURE}\b",
    r"^(?:this|an?) (?:\S+ ){0,5}(?:photo|image) (?:provided|released|made|taken|shows)",
    rf"(?:, |\( ?)(?:{_SIDE}|pictured[\w ]{{0,12}}|[lr])(?:,| ?\))",
    r"\b(?:is|are) (?:pictured|seen (?:here|in|at|on|before|during))\b",
    rf"(?:day,? |, ){_MONTH} \d+, \d{{4}}(?:\.|,? in [^.]{{3,30}}\.)$",
    rf'^(?:[^,"“]{{5,90}}|[^,"“]{{5,60}},[^,"“]+,) {_POSES} (?:\w+ ){{0,4}}(?:at|during|after) '
    r'[^"“.]*\.$',
)
_PLEAS = (
    r"sign (?:me )?up (?:for|here|now)|subscribe (?:to|now|today|for)|(?:our|daily) newsletter",
    r"(?:your|digital) subscri|your inbox|our mailing list|(?:click|tap) (?:here|on the|to)",
    r"(?:follow|like|join|contact|email) us\b|follow .{1,40} on (?:twitter|facebook|instagram)",
    r"(?:log|sign) in to|continue reading|breaking news (?:alerts|emails)|stay up to date",
    r"delivered (?:to you|weekday|daily)|scroll down|video below|read on\b",
    r"(?:see|watch|read) .{0,40}(?:below|above|here)\W*$",
)
_SMALL_PRINT = (
    r"all rights reserved|copyright .{0,3}\d{4}|contributed (?:to this|reporting)",
    r"(?:reporting|editing|writing) by|(?:can|may) be reached at|original article",
    r"this (?:story|article|post|material) (?:has been|was|will be|first|originally|may not)",
    r"(?:will|to) update this|(?:we|site) uses? cookies|your (?:browser|device|ad ?blocker)",
    r"enable javascript|(?:privacy policy|terms of (?:use|service)) and|embed(?:ding)? this",
    r"your tweet location|information to your tweets|pic\.twitter|https?://|www\.",
    r"page you (?:requested|are looking for)|page (?:not found|url)|top of this page",
    r"donating their crawl data|added to the wayback machine",
)
_NO_COMMENT = (
    r"(?:not|n.t) (?:immediately )?(?:respond|return|available).{0,35}(?:comment|call|message)",
    r"could not (?:immediately )?be (?:immediately )?(?:reached|identified)|left a message",
)
_NOTICE = _any_of(
    rf"\b(?:{'|'.join([*_PLEAS, *_SMALL_PRINT, *_NO_COMMENT])})",
    r"©|\S@\w+\.\w| \| |责任编辑|版权所有|未经授权|^by (?:[^\s\d]+ ){1,3}[^\s\d.]+$",
    r"^\W*(?:read (?:more|also)|related|see also|also read|more|watch|warning|editor.s note) ?:",
    r"^\W*(?:(?:last )?updated|published|posted|source|tags) ?(?::|\d|(?:on|at) .{0,12}\d)",
)
_CRAWL_NOTICE = _any_of(
    r"\b(?:crawl data|(?:these|wide|focused|web) crawls?|crawl of|seed for wide|archive team|warc)"
)
_LABELS = (
    r"(?:story continues below|skip) advertisement|story highlights",
    r"continue reading the main story|subscribe now|text size\W+reset|share this (?:story|article)",
    rf"\( ?(?:{_PICTURE}|associated press)[^()]*\)|[^.]{{0,60}}/ ?getty images",
    rf"(?:update|breaking|exclusive) ?\d?:|(?:updated|published|posted):? {_MONTH} \d+, \d{{4}}",
    rf"{_DASH}|[►•■*]",
)
_OPENINGS = (
    # Whatever stands before an agency's mark is a place, a heading or a credit.
    re.compile(rf"(?i).{{0,200}}?\( ?{_AGENCY} ?\) ?{_DASH}"),
    re.compile(r"(?i)(?:[\w.,'’-]+ ){0,4}\( ?(?:ap|afp|reuters|cnn\w*) ?\) ?(?![,.])"),
    re.compile(rf"(?:[\w.,'’/-]+ ){{0,5}}\([^()]{{2,25}}\) ?{_DASH}"),
    re.compile(rf"{_PLACE}(?:, [A-Z]\w+\.? \d+)? ?{_DASH}"),
    re.compile(rf"(?=[A-Z]{{4}}){_PLACE} ?(?:\([^()]+\) (?=[A-Z])|(?<= )(?=(?:The|An?) ))"),
    re.compile(r"[A-Z]{4,}(?: [A-Z]+)?, [A-Z][a-z]{1,4}\. (?=[A-Z])"),
    re.compile(r'(?:[A-Z][\w.]+,? ){1,3}(?:[—–]|--) (?=[A-Z“"])(?!.*(?:[—–]|--))'),
    re.compile(f"(?i){'|'.join(_LABELS)}"),
    re.compile(r"By (?:(?:[A-Z][\w.'’-]+|and) ){2,7}(?=(?:The|An?|In|When|It) [a-z])"),
    re.compile(r"CLOSE (?=[A-Z][a-z])|Advertisement (?!for|of|in)"),
    re.compile(r"[^，。]{2,16}\d+日[电讯] ?(?:[（(][^）)]{2,20}[）)])?"),
)
_FOOTNOTE = re.compile(r"(?<=[.,!?”\"])(?:\[\d{1,3}\])+$|^(?:\[\d{1,3}\])+")


def is_caption(text: str) -> bool:
    lower = text.lower()
    return bool(_CREDIT.search(lower) or _DESCRIPTION.search(lower))


def is_notice(sentence: str) -> bool:
    return bool(_NOTICE.search(sentence.lower()))


def is_crawl_notice(opening: str) -> bool:
    """What a web archive shows in place of a page."""
    return bool(_CRAWL_NOTICE.search(opening[:200].lower()))


def trimmed(text: str) -> str:
    """Without the dateline or label that it begins with, and without footnote marks at its ends."""
    for pattern in _OPENINGS:
        if found := pattern.match(text):
            text = text[found.end() :].lstrip()
    return _FOOTNOTE.sub("", text).strip()
