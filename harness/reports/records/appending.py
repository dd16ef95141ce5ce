"""Concatenation of two runs with the same setup and code, and disjoint questions."""

from dataclasses import asdict, replace

from claimcut.errors import InputError
from claimcut.reports.records.encoding import decode_record, encode_record
from claimcut.reports.run import EvaluationRun, format_truncated_list

PER_PART_FIELDS = ("created", "commit", "code_digest", "hardware", "explicit_settings")
HARDWARE_SEPARATOR = "; "


def append_run(stored: EvaluationRun, addition: EvaluationRun) -> EvaluationRun:
    """Return the union of both runs, or `stored` if it already has exactly the results of `addition`."""
    old, new = _get_invariant_fields(stored), _get_invariant_fields(addition)
    if differences := [f"{key} is {old[key]!r} and {new[key]!r}" for key in old if old[key] != new[key]]:
        raise InputError(
            f"{stored.source} and {addition.source} are not parts of one run: {'; '.join(differences)}. "
            "Give a new --name, or run all questions again."
        )
    if repeated_ids := stored.questions.keys() & addition.questions.keys():
        rounded = decode_record(encode_record(addition), addition.source)
        if rounded.questions.items() <= stored.questions.items():  # the same command, repeated after a kill
            return stored
        raise InputError(
            f"{stored.source} already holds {format_truncated_list(repeated_ids)} of {addition.source}. "
            "Run only the other questions, such as with --limit 101-200."
        )
    hardware_names = [
        name for run in (stored, addition) for name in (run.setup.hardware or "").split(HARDWARE_SEPARATOR) if name
    ]
    setup = replace(addition.setup, hardware=HARDWARE_SEPARATOR.join(dict.fromkeys(hardware_names)) or None)
    return replace(addition, setup=setup, outcomes=stored.outcomes + addition.outcomes)


def _get_invariant_fields(run: EvaluationRun) -> dict[str, object]:
    fields = {key: value for key, value in asdict(run.setup).items() if key not in PER_PART_FIELDS}
    epoch_count = max(outcome.epoch for outcome in run.outcomes)
    return fields | {"the code version": run.setup.code_version, "the number of epochs": epoch_count}
