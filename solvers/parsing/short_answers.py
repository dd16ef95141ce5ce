"""Finding the short answer in a finished reply."""

import re
from collections.abc import Iterator

from claimcut.graph_server import sentence_spans
from claimcut.solvers.parsing.abstention import is_abstention, is_title_case
from claimcut.solvers.parsing.json_objects import find_object_spans, parse_object

MAX_ANSWER_CHARACTERS = 1000
MAX_SHORT_ANSWER_WORDS = 8

ANSWER_KEY = r"(?:(?:final|short|correct|my)[ _]?)?answer"
_UNQUOTED_VALUE = re.compile(
    rf"""[{{,]\s*["']?{ANSWER_KEY}["']?\s*:\s*+([^\s"'“\[{{}}][^\n}}]{{0,200}}?)(?:,\s*["'}}\n]|\s*[}}\n]|, \w+:)""",
    re.I,
)
_LABELLED_ANSWER = re.compile(
    r"(?:^|(?<=[.!,] ))[^\w\n]{0,8}(?:(?:so|thus|therefore),? )?(?:the )?"
    rf"{ANSWER_KEY}[*_\"' ]{{0,4}}[:=：\n][*_\s]*+(.+)"
    r"|<answer>\s*+([^<]+)</answer>|\\boxed\{(?:\\text\w*\{)?([^{}]+)\}",
    re.I | re.M,
)
_STATED_ANSWER = re.compile(
    rf"\b{ANSWER_KEY}(?: to (?:the|your|this) question)?(?: is| would be| should be)\b[*:\s]*+(.+)", re.I
)
_PREAMBLE = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok)(?:[,.!] +|[.!]$))?(?:here(?: is|['’]s| it is| you go)[^:]{0,60}:)?", re.I
)
_FENCE = re.compile(r"```(?:\w+(?=\n))?")
_BOLD = re.compile(r"\*\*([^*:]+)\*\*")
_REASON = re.compile(r",? (?:because|since|as (?:stated|mentioned|the passage)|according to|based on) ")
_VERDICT = re.compile(r"(yes|no)(?:$|\s*[,;:.!(–—-]\s*(?P<rest>.*)| (?=(?:it|they|he|she|both|there) ))", re.I)
_ABBREVIATION = re.compile(r"(?:\b[^\W\d]\.[^\W\d]|\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Bros|St)|\.)\.$")
_WRAPPERS = ("**", "__", "``", '""', "''", "“”", "‘’")


def find_answer(text: str) -> str | None:
    """Return the answer in `text` verbatim, "null" for JSON's null, or None if there is no answer."""
    found = _find_raw_answer(text)
    if found is None or len(found) > MAX_ANSWER_CHARACTERS:
        return None
    answer = _strip_formatting(found)
    verdict = _VERDICT.match(answer)
    # "Yes, both are" is a verdict; "Yes, Minister" and "No. 5" are names.
    if verdict and not (verdict["rest"] and is_title_case(verdict["rest"])) and not re.match(r"\w+-\w", answer):
        return verdict[1].lower()
    return answer if answer.strip("{}[]*`\"' ") else None


def ends_in_answer(text: str) -> bool:
    """Return whether the last line of `text` is an answer, which distinguishes a reply from thinking."""
    lines = _split_lines(text)
    if not lines:
        return False
    last = lines[-1]
    return (
        last.endswith("}")
        or bool(_LABELLED_ANSWER.search(last) or _STATED_ANSWER.search(last))
        or (lines == [last] and _is_short(last))
    )


def _find_raw_answer(text: str) -> str | None:
    """Return the last answer in JSON or after a label, else the first or last line if it is short."""
    spans = find_object_spans(text)
    labelled = [(start, value) for start, end in spans for value in _read_json_answer(text[start:end])]
    for start, end in spans:
        text = text[:start] + "\n" * (end - start) + text[end:]
    labelled += [
        (match.start(), _extract_phrase(match[match.lastindex or 0])) for match in _LABELLED_ANSWER.finditer(text)
    ]
    if labelled:
        return max(labelled)[1]
    if stated := _STATED_ANSWER.findall(text):
        return text if is_abstention(text) and not _has_hedge(text) else _extract_phrase(stated[-1])
    lines = _split_lines(text)
    if spans or not lines:
        return None
    if is_abstention(lines[0]):
        return "null"
    first = _extract_phrase(lines[0])
    if _is_short(first) or _VERDICT.match(first) or len(lines) == 1:
        return first
    last = _extract_phrase(lines[-1])
    return last if _is_short(last) or is_abstention(last) else None


def _has_hedge(text: str) -> bool:
    return bool(re.search(r"\b(?:but|however|still)\b", text, re.I))


def _read_json_answer(source: str) -> Iterator[str]:
    value = _get_answer_field(parse_object(source))
    if isinstance(value, list) and all(isinstance(item, str | int | float | None) for item in value):
        yield ", ".join(str(item).strip() for item in value if item is not None) or "null"
    elif value is None or (value == "None" and not re.search("[\"'“]None", source)):  # Python's None is null.
        yield "null"
    elif isinstance(value, bool):
        yield "yes" if value else "no"
    elif isinstance(value, str | int | float):
        literals = _UNQUOTED_VALUE.findall(source)  # parsing would turn 2.50 into 2.5, 007 into 7 and 1,000 into 1
        yield literals[-1] if literals and not (isinstance(value, str) and f'"{value}"' in source) else str(value)


def _get_answer_field(found: object) -> object:
    """Return the value of a key such as `answer`, searching nested objects, or `...` if there is none."""
    if not isinstance(found, dict):
        return ...
    values = [value for key, value in found.items() if re.fullmatch(ANSWER_KEY, key.strip(), re.I)]
    if values and not isinstance(values[-1], dict):
        return values[-1]
    return next((value for value in map(_get_answer_field, found.values()) if value is not ...), ...)


def _split_lines(text: str) -> list[str]:
    lines = (line.strip().removeprefix("- ") for line in _FENCE.sub("\n", text).splitlines())
    lines = (_PREAMBLE.sub("", line, count=1).strip() for line in lines if not line.endswith(":"))
    return [line for line in lines if line]


def _extract_phrase(line: str) -> str:
    """Return the bold text of `line`, else its first sentence without a trailing reason."""
    line = line[: MAX_ANSWER_CHARACTERS + 1].strip()
    if boxed := _LABELLED_ANSWER.search(line):
        line = boxed[boxed.lastindex or 0]
    if len(bold := _BOLD.findall(line)) == 1:
        return str(bold[0])
    if is_title_case(line):
        return line
    start, end = next(iter(sentence_spans(line)), (0, 0))
    return _REASON.split(line[start:end], maxsplit=1)[0]


def _is_short(line: str) -> bool:
    word_count = len(line.split())
    return word_count <= MAX_SHORT_ANSWER_WORDS and (is_title_case(line) or word_count <= 3 or not line.endswith("."))


def _strip_formatting(answer: str) -> str:
    """Remove enclosing quotes and emphasis, and a final period that is not part of an abbreviation."""
    previous = None
    answer = " ".join(answer.split())
    while answer != previous:
        previous = answer
        if not _ABBREVIATION.search(answer):
            answer = answer.removesuffix(".")
        if len(answer) > 1 and answer[0] + answer[-1] in _WRAPPERS and answer[0] not in answer.strip(answer[0]):
            answer = answer[1:-1].strip()
    return answer.removesuffix("**")
