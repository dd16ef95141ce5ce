"""One row of a table, with cell accessors whose errors name the file, the row and the field."""

import datetime
import decimal
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from claimcut.data.cells import is_blank, parse_cell
from claimcut.data.limits import MAX_TEXT_CHARACTERS
from claimcut.errors import InputError

BOOLEAN_VALUES = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)
SURROGATE = re.compile("[\ud800-\udfff]")


def is_normalized_text(text: str) -> bool:
    """Return whether `text` is in Unicode NFC and has no unpaired surrogate."""
    return text.isascii() or (unicodedata.is_normalized("NFC", text) and not SURROGATE.search(text))


@dataclass(frozen=True, slots=True)
class Row:
    """Cells by canonical field name. In `values`, decimals are strings and an absent field has no key."""

    location: str
    """For example "questions.csv, row 3"."""
    values: Mapping[str, Any]
    columns: Mapping[str, str]
    """The file's column name for each field."""
    unused: tuple[str, ...] = ()
    """The columns that match no field."""

    def error(self, field: str, problem: str) -> InputError:
        """Build an error about `field`. `problem` states the cause and the remedy."""
        return InputError(f"{self.location}, field '{self.columns.get(field, field)}': {problem}")

    def has(self, field: str) -> bool:
        """Return whether `field` is present and neither null nor blank."""
        return field in self.values and not is_blank(self.values[field])

    def text(self, field: str) -> str:
        """Return a required field as a string. Numbers and dates are converted."""
        return self.as_text(field, self._get_required(field)).strip()

    def optional(self, field: str) -> str | None:
        """Return a field as a string, or None when it is absent, null or blank."""
        return self.as_text(field, self.values[field]).strip() if self.has(field) else None

    def texts(self, field: str) -> list[str]:
        """Return a required field as a list of strings, without blank items."""
        value = self.nested(field)
        if isinstance(value, dict):  # SQuAD's answers
            value = value.get("text", value)
        items = value if isinstance(value, list) else [value]
        if texts := [self.as_text(field, item).strip() for item in items if not is_blank(item)]:
            return texts
        raise self.error(field, "the list is empty. Fill it in, or remove the row.")

    def flag(self, field: str) -> bool | None:
        """Return a boolean field, or None when it is absent, null or blank."""
        text = self.optional(field)
        if text is not None and text.lower() not in BOOLEAN_VALUES:
            raise self.error(field, f"expected true or false, found {text[:40]!r}.")
        return None if text is None else BOOLEAN_VALUES[text.lower()]

    def nested(self, field: str) -> Any:
        """Return a required field, parsing a list or object that is serialized in the cell."""
        value = self._get_required(field)
        try:
            return parse_cell(value)
        except ValueError as error:
            raise self.error(field, f"starts like a list or object, but {error}. Write it as JSON.") from None

    def as_text(self, field: str, value: object) -> str:
        """Convert `value`, a part of `field`, to a string in Unicode NFC. Whitespace is preserved."""
        if not isinstance(value, str):
            if not isinstance(value, int | float | decimal.Decimal | datetime.date | datetime.time):
                raise self.error(field, f"expected text, found {value!r:.60}.")
            return str(value).lower() if isinstance(value, bool) else str(value)
        if len(value) > MAX_TEXT_CHARACTERS:
            raise self.error(field, f"longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Split the text.")
        if value.isascii():
            return value
        if surrogate := SURROGATE.search(value):
            raise self.error(field, f"contains an unpaired surrogate, {surrogate[0]!a}. Remove it.")
        return unicodedata.normalize("NFC", value)

    def _get_required(self, field: str) -> Any:
        if field not in self.values:
            hint = f", or rename the one of {list(self.unused)!r:.200} that holds it" if self.unused else ""
            raise self.error(field, f"missing. Add it{hint}.")
        if is_blank(value := self.values[field]):
            raise self.error(field, "empty. Fill it in, or remove the row.")
        return value
