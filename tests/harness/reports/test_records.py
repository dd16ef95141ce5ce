import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from runs import make_run

from claimcut.errors import InputError
from claimcut.reports import QuestionResult, Usage, find_runs, load_run, write_records
from claimcut.reports.records.encoding import decode_record, encode_record

# A record as version 1 wrote it, with a column and a field from some later release. It must stay readable.
VERSION_1 = b"""\
{"format":"claimcut-record","version":1,"setup":{"task":"claimcut/multihop","task_version":1,"dataset":"toy",\
"data_hash":"ab","model":"local/m","revision":"31b7","solver":"orchestrator","settings":{"n":6,"checks":true},\
"score":"em","created":"2026-01-01T00:00:00+00:00","commit":null,"packages":{},"hardware":null,"later":1},"rows":2,\
"constant":{"epoch":1,"cost":null,"calls":3},"columns":["id","content","status","failure","tokens","later","score.em"]}
["a","c1","verified",null,900,0,1]
["b","c2","unsupported","truncated",950,0,0]
"""


def test_version_1_stays_readable():
    run = decode_record(VERSION_1, "old")
    assert run.setup.settings == {"n": 6, "checks": True}
    assert run.outcomes[1] == QuestionResult(
        "b", 1, "c2", None, None, "unsupported", "truncated", Usage(950, calls=3), {"em": 0}
    )


@given(st.dictionaries(st.text(), st.tuples(st.sampled_from("01"), st.none() | st.integers(0, 10**9)), min_size=1))
def test_round_trip_in_any_order(rows):
    score_digits, tokens = zip(*rows.values(), strict=True)
    run = make_run("".join(score_digits), id=list(rows), tokens=list(tokens))
    data = encode_record(run)
    assert decode_record(data, run.source).questions == run.questions
    assert encode_record(replace(run, outcomes=run.outcomes[::-1])) == data


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (VERSION_1.replace(b'"version":1', b'"version":2'), "Upgrade claimcut"),
        (VERSION_1.rsplit(b"\n", 2)[0], "1 of its 2 rows"),
        (VERSION_1.replace(b"900", b'"many"'), "corrupt"),
        (VERSION_1.replace(b"900", b"NaN"), "corrupt"),
        (b"", "corrupt"),
        (b"[1]", "corrupt"),
    ],
)
def test_corrupt_or_newer_record_is_rejected(data, expected_message):
    with pytest.raises(InputError, match=expected_message):
        decode_record(data, "file")


def test_manifest_checksums_are_validated(tmp_path):
    [first] = write_records([make_run("10")], tmp_path)
    [second] = write_records([make_run("11", solver="other")], tmp_path)
    files = json.loads((tmp_path / "manifest.json").read_text())["files"]
    assert {name: entry["sha256"] for name, entry in files.items()} == {
        path.name: sha256(path.read_bytes()).hexdigest() for path in (first, second)
    }
    first.write_bytes(first.read_bytes().replace(b",0]", b",1]"))
    with pytest.raises(InputError, match="SHA-256"):
        load_run(first)
    second.unlink()
    with pytest.raises(InputError, match="is missing"):
        find_runs([tmp_path])


def test_unscored_run_is_not_recorded(tmp_path):
    run = make_run("1")
    run.outcomes[0].scores.clear()
    with pytest.raises(InputError, match="no scores"):
        write_records([run], tmp_path)


def test_overwriting_a_record_requires_force(tmp_path):
    [path] = write_records([make_run("10")], tmp_path)
    assert write_records([make_run("10")], tmp_path) == [path]
    with pytest.raises(InputError, match="--force"):
        write_records([make_run("11")], tmp_path)
    with pytest.raises(InputError, match="would both be"):
        write_records([make_run("11"), make_run("00")], tmp_path, force=True)
    write_records([make_run("11")], tmp_path, force=True)
    assert load_run(tmp_path).outcomes == make_run("11").outcomes


@pytest.mark.parametrize("split_index", [1, 2, 3])
def test_run_recorded_in_two_parts_is_the_record_of_the_whole(tmp_path, split_index):
    whole = make_run(
        ["1001", "1100"],
        tokens=[5, 5, 7, None],
        status=["verified", "verified", None, "contested"],
        setup_fields={"code_digest": "d1"},
    )
    first = [one for one in whole.outcomes if one.id < f"q{split_index:03}"]
    earlier = replace(whole.setup, created="2025-01-01T00:00:00+00:00", commit="abc")
    write_records([replace(whole, setup=earlier, outcomes=first)], tmp_path, append=True)
    rest = replace(whole, outcomes=[one for one in whole.outcomes if one not in first])
    [path] = write_records([rest], tmp_path, append=True)
    assert path.read_bytes() == encode_record(whole)
    assert len(load_run(tmp_path).questions) == 4


def test_run_made_on_several_machines_names_each_once(tmp_path):
    for number, hardware in enumerate(["laptop", "server", "laptop"]):
        part = make_run("1", id=f"part{number}")
        write_records([replace(part, setup=replace(part.setup, hardware=hardware))], tmp_path, append=True)
    assert load_run(tmp_path).setup.hardware == "laptop; server"


@pytest.mark.parametrize(
    ("addition", "options", "cause"),
    [
        (make_run("11", id=["q001", "new"]), {}, "already holds 'q001'"),
        (make_run("1", id="new", settings={"n": 3}), {}, "settings is {} and {'n': 3}"),
        (make_run("1", id="new", model="mockllm/other"), {}, "model is"),
        (make_run(["1", "0"], id="new"), {}, "epochs is 1 and 2"),
        (make_run("1", id="new", setup_fields={"code_digest": "d2"}), {}, "code version is None and 'd2'"),
        (make_run("1", id="new", setup_fields={"commit": "abc"}), {}, "code version is None and 'abc'"),
        (make_run("1", id="new"), {"force": True}, "Give one of them"),
    ],
)
def test_only_new_questions_of_the_same_run_are_appended(tmp_path, addition, options, cause):
    write_records([make_run("10")], tmp_path, ["main"])
    with pytest.raises(InputError, match=cause):
        write_records([addition], tmp_path, ["main"], append=True, **options)
    assert load_run(tmp_path).outcomes == make_run("10").outcomes


def test_append_rejects_another_code_digest_at_the_same_commit(tmp_path):
    first, second = (make_run("1", id=name, setup_fields={"commit": "abc", "code_digest": name}) for name in "ab")
    write_records([first], tmp_path)
    with pytest.raises(InputError, match="code version is 'a' and 'b'"):
        write_records([second], tmp_path, append=True)


def test_guessed_score_of_a_released_record_is_discarded():
    data = VERSION_1.replace(b'"score":"em"', b'"score":"refused"').replace(
        b'"later","score.em"', b'"score.refused","score.grade"'
    )
    assert decode_record(data, Path("old")).setup.score is None


def test_published_records_open():
    paths = find_runs([Path(__file__).parents[3] / "results"])
    assert all(load_run(path).setup.score for path in paths)
