"""Whether a short reply declines to answer."""

import re

_NOT = r"(?: ?not|n't| never)"
_ADVERB = r"(?: (?:\w+ly|even|quite|ever))?"
_STATED = (
    r"(?:stated|specified|mentioned|given|provided|found|known|available|listed|indicated|included|present|named"
    r"|identified|disclosed|determinable|answerable|answered|addressed|clear|revealed|discussed)"
)
_SOURCE = r"(?:documents?|passages?|texts?|contexts?|sources?|excerpts?|paragraphs?|articles?|information|materials?)"
_KNOWLEDGE = r"(?:information|info|data|evidence|context|details?|mention|indication|knowledge|answer)"
_DETERMINE = r"(?:determine|answer|tell|say|know|find|infer|identify|confirm|establish|conclude|provide|verify|recall)"
_LOCATION = rf"(?: (?:anywhere|here|above))?(?: (?:in|from|by|within|with|based on) (?:\w+ ){{0,3}}{_SOURCE}(?: \w+)?)?"

_ABSTAINING_PHRASE = re.compile(
    r"(?:(?:it(?:'s| is)|that(?:'s| is)|this is|the answer is|answer) )?(?:"
    r"un(?:known|answerable|clear|specified|stated|determined|certain|sure|available)|indetermina(?:te|ble)"
    rf"|null|n/a|abstain|no idea|no way to {_DETERMINE}|not (?:applicable|sure|certain)"
    rf"|(?:not|none){_ADVERB} {_STATED}|(?:not|none) in (?:\w+ ){{0,2}}{_SOURCE}"
    rf"|(?:no|insufficient|not enough) (?:\w+ )?{_KNOWLEDGE}(?: {_STATED})?"
    rf"|(?:(?:i |they |it )?(?:do|does|can|ca){_NOT}|unable to) (?:{_DETERMINE}|be (?:determined|answered|known))"
    rf"){_LOCATION}",
    re.I,
)
_ABSTAINING_CLAUSE = re.compile(
    rf"\b(?:not enough|insufficient|not sufficient|no|lacks?|(?:without|n't|not have) (?:enough|sufficient|any))"
    rf"(?: \w+)? (?:information|info|evidence|mention|indication|context)\b"
    rf"|\b(?:can|ca|could){_NOT}{_ADVERB} be{_ADVERB} (?:determined|answered|inferred|found|known|identified"
    r"|established|confirmed|deduced|concluded|verified)"
    rf"|\b(?:i|we|one) (?:\w+ly )?(?:do|can|ca|could){_NOT}{_ADVERB} (?:{_DETERMINE}|have|see|remember|help)\b"
    rf"|\b(?:unable|not able|impossible|not possible|no way|n't possible) to{_ADVERB} {_DETERMINE}\b"
    r"|\bi(?:'m| am) (?:not (?:sure|certain|aware|familiar)|unsure|uncertain|unaware)|\bi have no\b"
    rf"|\b{_SOURCE}(?: \w+)? (?:(?:do|does|did){_NOT}| ?never|fails? to|(?:says?|states?) nothing|(?:is|are) silent)\b"
    rf"|\b(?:none of|neither(?: of)?|nothing in|nowhere in|no) (?:\w+ ){{0,2}}{_SOURCE} \w"
    rf"|\b(?:is|are|was|were){_NOT}{_ADVERB} (?:{_STATED}{_LOCATION}$|in (?:\w+ ){{0,2}}{_SOURCE})"
    rf"|\b(?:is|are|remains?) (?:unknown|unclear|unanswerable|unspecified){_LOCATION}$"
    rf"|^(?:it|this|that)(?:'s| is) (?:unclear|unknown|not {_STATED})\b|^there is no (?:\w+ )?answer",
    re.I,
)
_PREAMBLE = re.compile(
    r"(?:(?:(?:i'm|i am) )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|(?:based on|according to) [^,]{1,60},)"
    r"[,.!]? (?:but )?",
    re.I,
)
_CLAUSE_BOUNDARY = re.compile(
    r" \(|[;:]| [-–—] |(?<=\w\w)[.!] |,? (?:but|although|though|however|because|since|as the) "
)
_LOWERCASE_TITLE_WORDS = frozenset("a an and at but by de for from in of on or the to with".split())
MAX_SCANNED_CHARACTERS = 400


def is_abstention(text: str) -> bool:
    """Return whether `text` starts by saying that the answer is unknown. Titles and hedged answers do not.

    >>> [is_abstention(text) for text in ("The passages do not say.", "Unknown Pleasures", "Oslo (not stated)")]
    [True, False, False]
    """
    normalized = " ".join(text[:MAX_SCANNED_CHARACTERS].replace("’", "'").replace("_", " ").split())
    if preamble := _PREAMBLE.match(normalized):
        normalized = normalized[preamble.end() :]
    opening = (
        normalized.split(" (")[0] if is_title_case(normalized) else _CLAUSE_BOUNDARY.split(normalized, maxsplit=1)[0]
    )
    opening = opening.strip(" .!*`\"'“”[]()<>")
    return bool(
        _ABSTAINING_PHRASE.fullmatch(opening) or (not is_title_case(opening) and _ABSTAINING_CLAUSE.search(opening))
    )


def is_title_case(text: str) -> bool:
    """Return whether `text` is capitalised like the title of a film or a song."""
    return not text.isupper() and not any(
        word.islower() and word not in _LOWERCASE_TITLE_WORDS for word in text.split()
    )
