"""Normalization of answers for grading.

Unlike `graph_server.tokenization`, which folds words for search, it preserves signs, points, symbols and accents.
"""

import re
import unicodedata

from claimcut.graph_server.tokenization import UNSPACED

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‚‛ʼ´′", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff")
) | str.maketrans({"⁄": "/", "、": ";", "&": " and "})
# NFKC alone would turn 10² into 102, and 1½ into 11/2.
_EXPONENT = re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_EMPHASIS = re.compile(r"(\*\*?|`)(\w.*?)\1\.?")
_INITIALS = re.compile(r"\b(?:[^\W\d_]\. ?)+[^\W\d_]\b\.?")
_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])'(?=\w)|(?<=\d)'(?=s\b)")
_ARTICLE = re.compile(r"\bthe (?=\S)|^an? (?!and |or )(?=\w)")
_SIGNED_CURRENCY = re.compile(r"(?<!\w)-([$€£¥₹]) ?(?=\.?\d)")
_COMBINING_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[{_COMBINING_MARKS}])"
_TOKEN = re.compile(
    rf"""(?P<number>
        (?: (?<![0-9a-z%-]) - )?
        (?: \d{{1,3}} (?:\ \d{{3}})+ (?!\d) (?:[.,]\d+)? | \d+ (?:[.,]\d+)* | (?<![\w.]) \.\d+ )
    )
    | [{UNSPACED}]
    | (?: (?<!\S) \. )? {_LETTER}+ (?: [+\#*]+ (?!\w) | - (?![\w-]) )?
    | (?<=\d) : (?=\d) | != | [\#%‰@*/\\]
    | (?P<other> \S )""",
    re.VERBOSE,
)
_COMMA_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_POINT_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:(?:\.\d{3}){2,}|(?:\.\d{3})+,\d+)")


def fold_typography(text: str) -> str:
    """Return `text` with one form of each quote, dash, space and full-width character. Case is preserved."""
    text = _VULGAR_FRACTION.sub(" ", _EXPONENT.sub("^", text))
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).translate(_TYPOGRAPHY)
    text = " ".join(text.split())
    return emphasized[2] if (emphasized := _EMPHASIS.fullmatch(text)) else text


def tokenize_answer(text: str) -> list[str]:
    """Split `text` into lowercase words, numbers and symbols. In unspaced scripts, each character is a token.

    >>> tokenize_answer("The U.S. fee: -1,200.50 € (C++)")
    ['us', 'fee', '-1200.50', '€', 'c++']
    """
    text = fold_typography(text).casefold()
    text = _INITIALS.sub(lambda initials: re.sub("[. ]", "", initials[0]) + " ", text)
    text = _SIGNED_CURRENCY.sub(r"\1-", _ARTICLE.sub("", _INNER_APOSTROPHE.sub("", text)))
    tokens = []
    for match in _TOKEN.finditer(text):
        if match["number"]:
            tokens.append(_normalize_number(match[0]))
        elif not match["other"] or unicodedata.category(match[0])[0] not in "PC":
            tokens.append(match[0])
    return tokens or text.split()  # An answer such as "?" consists of punctuation.


def _normalize_number(number: str) -> str:
    """Remove digit grouping and use a decimal point. Trailing zeros stay, as in "Python 3.10"."""
    number = number.replace(" ", "")
    if _COMMA_GROUPED.fullmatch(number):
        return number.replace(",", "")
    if _POINT_GROUPED.fullmatch(number):
        number = number.replace(".", "")
    if number.count(",") == 1 and "." not in number:
        return number.replace(",", ".")
    return re.sub(r"^(-?)\.", r"\g<1>0.", number)
