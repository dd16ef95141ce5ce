"""The short answers that a long answer should contain, as in ASQA."""

from pydantic import BaseModel, ConfigDict, ValidationError

from claimcut.data.files import read_text, user_path
from claimcut.errors import InputError


class ShortAnswer(BaseModel):
    answers: list[str]
    """Its accepted wordings."""
    in_documents: bool = True


class Annotation(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    short_answers: list[ShortAnswer]


def find_annotations(dataset: str) -> str | None:
    """Return the path of the `annotations.jsonl` beside the file `dataset`, if that has short answers."""
    path = user_path(dataset).with_name("annotations.jsonl")
    has_file = user_path(dataset).is_file() and path.is_file()
    return str(path) if has_file and '"short_answers"' in read_text(path) else None


def read_short_answers(path: str) -> dict[str, list[list[str]]]:
    """Return, by question id, the wordings of each short answer that the documents contain."""
    short_answers = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip() and (row := Annotation.model_validate_json(line)):
                short_answers[row.id] = [one.answers for one in row.short_answers if one.in_documents]
        except ValidationError as error:
            cause = ": ".join(map(str, [*error.errors()[0]["loc"], error.errors()[0]["msg"]]))
            example = '{"id": "1", "short_answers": [{"answers": ["1871"]}]}'
            raise InputError(f"{path}, line {number}: {cause}. Expected a line such as {example}.") from None
    return short_answers
