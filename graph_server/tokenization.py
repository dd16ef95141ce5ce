"""The project's tokenizers and negation words.

`tokenize_words` drops case, accents and punctuation, for retrieval and matching. `tokenize_claim` keeps everything that
can change the meaning, for deciding whether two claims or answers are equal.
"""

import html
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: each character is a word
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CAPITALIZED_WORD = r"(?![a-zß-ÿа-я])[^\W\d_][\w'’-]*(?:(?<=\b\w)\.|(?<=\b[JS][rt])\.)?"
_NAME_PARTICLE = r"(?:of|the|de|del|la|le|van|von|der|da|di|du|al|bin|&)"
_NAME = re.compile(rf"(?<![\w'’-]){_CAPITALIZED_WORD}(?: (?:{_NAME_PARTICLE} ){{0,2}}{_CAPITALIZED_WORD})*")
_ASCII_WORD_TABLE = bytes(c if c > 127 else ord(chr(c).lower() if chr(c).isalnum() else " ") for c in range(256))
_NON_ASCII_CHARACTER = re.compile(r"[^\x00-\x7f]")
_OVERLONG_CHARACTER_REFERENCE = re.compile(r"&#(?=\d{100})")  # html.unescape raises past int()'s digit limit
_POSSESSIVE = re.compile("['’][sS]?$")
NEGATION_WORDS = frozenset("not no never neither nor none without cannot unable".split())
NEGATION = re.compile(  # "No. 5" is not a negation
    rf"\b(?:(?!no\. ?\d)(?:{'|'.join(sorted(NEGATION_WORDS))})|(?:yet|fail\w*|refus\w+|declin\w+) to)\b|n['’]t\b",
    re.IGNORECASE,
)
_NON_ENGLISH_NEGATION = re.compile(r"\b(?:nicht|kein\w*|nie|niemals|ohne|weder)\b|[不没未无非]", re.IGNORECASE)
STEM_LENGTH = 5

FUNCTION_WORDS = frozenset(
    "a about after also an and are as at be been before both but by can did do does during for from had has have he "
    "her his how i if in into is it its many much not of on one or s she than that the their there these they this "
    "those to was we were what when where which while who whom whose why will with you".split()
)

# Full NFKC would turn 10² into 102, so only widths, ligatures and the micro sign are folded.
_COMPATIBLE = re.compile("[\uff01-\uffee\ufb00-\ufb06µ]+")
_QUOTE_MARKS = {"‘": "'", "’": "'", "‚": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"'}
_CONTRACTION = re.compile(r"\b(?:can't|cannot|won't|shan't)\b|(?<=[a-z])(?:n't|'re|'ve|'ll)\b", re.IGNORECASE)
_EXPANSIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "n't": " not",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
}
_DOTTED_ACRONYM = re.compile(r"\b(?:[A-Z]\.){2,}")
_IGNORED_PUNCTUATION = re.compile(r'(?<=[^\W\d]{2})-(?=[^\W\d]{2})|(?<!\d)"')  # after a digit, " means inches
_TOKEN = re.compile(
    # A word is defined by what it excludes, because \w leaves out the vowel signs of Indic scripts.
    r"[^\s\d!-/:-@\[-`{-~¡-¿×÷।\u2010-\u2bff\u3000-\u3004\u3008-\u3020]+"
    r"|(?:(?<![\w)])-)?(?:(?<![\w.])\.)?\d+(?:[-.,:/]\d+)*"
    r"|\S"
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NUMBER_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen "
    "nineteen twenty"
)
_WORD_SYMBOLS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 2)} | {"percent": "%"}
# Only before a unit: version 3.10 is not 3.1.
_TRAILING_ZEROS = re.compile(r"(\d)(?:\.0{1,2}|(\.\d*?[1-9])0+)(?= ?(?:%|(?:[kcm]?[gml]|[mb]illion|percent)\b))")

MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_DAY, _MONTH = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?", f"(?P<month>{MONTHS.title()})"
_DATES = (
    re.compile(rf"(?<!\S){_DAY} (?:of )?{_MONTH}\b(?! \d\d?\b)(?:,(?= \d{{4}}\b))?"),
    re.compile(rf"\b{_MONTH} {_DAY}\b(?:,(?= \d{{4}}\b))?"),
)
_ANY_MONTH = re.compile(_MONTH)


class Span(NamedTuple):
    start: int
    end: int


class _CharacterTable(dict[int, str]):
    """A table for `str.translate` that normalizes word characters and turns separators into spaces."""

    def __missing__(self, code_point: int) -> str:
        normalized = _ACCENT.sub("", unicodedata.normalize("NFKD", chr(code_point))).casefold()
        self[code_point] = re.sub(rf"([{UNSPACED}])|[\W_]", r" \1 ", normalized)
        return self[code_point]


_CHARACTER_TABLE = _CharacterTable()


def tokenize_words(text: str) -> list[str]:
    """Return the words of `text`, case-folded, without accents or punctuation, and with HTML entities decoded."""
    if "&" in text:
        text = html.unescape(_OVERLONG_CHARACTER_REFERENCE.sub(" ", text))
    # bytes.translate and str.split are several times as fast as a regular expression.
    text = text.encode(errors="replace").translate(_ASCII_WORD_TABLE).decode()
    if text.isascii():
        return text.split()
    if len(text.encode()) > 1.1 * len(text):  # not a Latin script
        return text.translate(_CHARACTER_TABLE).split()
    return _NON_ASCII_CHARACTER.sub(lambda match: _CHARACTER_TABLE[ord(match[0])], text).split()


@lru_cache(maxsize=4096)
def normalize_phrase(text: str) -> str:
    """Return the words with a space around each, so that a substring test on two results matches whole words only."""
    return f" {' '.join(tokenize_words(text))} "


def get_stems(text: str) -> set[str]:
    """Return the prefixes of the content words, so that "director" matches "directed"."""
    return {word[:STEM_LENGTH] for word in set(tokenize_words(text)) - FUNCTION_WORDS}


def find_words(text: str, phrase: str) -> Span | None:
    """Return the span of the first occurrence of `phrase` in `text`, ignoring case, accents and punctuation."""
    target = normalize_phrase(phrase)
    if not target.strip() or target not in normalize_phrase(text):
        return None
    tokens = [(word, match) for match in WORD.finditer(text) for word in tokenize_words(match[0]) if match[0] != "amp"]
    normalized = f" {' '.join(word for word, _ in tokens)} "
    if (offset := normalized.find(target)) < 0:
        return None
    first = normalized.count(" ", 0, offset)
    return Span(tokens[first][1].start(), tokens[first + target.count(" ") - 2][1].end())


def find_names(text: str) -> list[Span]:
    """Return the spans of runs of capitalized words, without leading function words or a possessive suffix."""
    spans = []
    for match in _NAME.finditer(text):
        start = match.start()
        for word in match[0].split(" "):
            if word.lower() not in FUNCTION_WORDS:
                spans.append(Span(start, match.start() + len(_POSSESSIVE.sub("", match[0]))))
                break
            start += len(word) + 1
    return spans


def tokenize_claim(text: str) -> list[str]:
    """Return words, numbers and symbols in their original case, without the sentence terminator."""
    if not text.isascii():
        text = _COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = normalize_quote_marks(unicodedata.normalize("NFC", text)).replace("−", "-").replace("–", "-")
    if "'" in text or "annot" in text:
        text = _CONTRACTION.sub(lambda match: _EXPANSIONS.get(match[0].lower(), match[0]), text)
    if "-" in text or '"' in text:
        text = _IGNORED_PUNCTUATION.sub(" ", text)
    if "." in text[:-1]:
        text = _DOTTED_ACRONYM.sub(lambda match: match[0].replace(".", "") + " ", text)
        text = _TRAILING_ZEROS.sub(r"\1\2", text)
    for date in _DATES if _ANY_MONTH.search(text) else ():
        text = date.sub(r"\g<month> \g<day>", text)
    words = [
        word.replace(",", "") if "," in word and _THOUSANDS.fullmatch(word) else _WORD_SYMBOLS.get(word.lower(), word)
        for word in _TOKEN.findall(text)
    ]
    return words[:-1] if len(words) > 1 and _is_terminator(*words[-2:]) else words


def normalize_quote_marks(text: str) -> str:
    if not text.isascii():
        for typographic, plain in _QUOTE_MARKS.items():
            text = text.replace(typographic, plain)
    return text


def has_negation(text: str) -> bool:
    """Return whether `text` contains an English, German or Chinese negation."""
    return bool(NEGATION.search(text) or _NON_ENGLISH_NEGATION.search(text))


def is_number(token: str) -> bool:
    return token[-1].isdecimal()


def create_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _is_terminator(before: str, last: str) -> bool:
    return last in ".。।" or (last == "!" and len(before) > 1 and before.isalpha())  # 5! and n! are factorials
