import pytest
from inspect_ai import eval

from claimcut.data import get_dataset_name, read_text, user_path
from claimcut.errors import InputError

TASK = """
from inspect_ai import Task, task
from claimcut.data import load_questions, to_sample

@task
def relative_path(dataset):
    raise SystemExit(load_questions(dataset)[0].question)
"""


@pytest.mark.parametrize("suffix", ["", "@relative_path"])
def test_relative_path_resolves_from_user_directory_during_task_loading(tmp_path, monkeypatch, suffix):
    for directory in ("user", "tasks", "stale"):
        (tmp_path / directory).mkdir()
        (tmp_path / directory / "q.csv").write_text(f"question,context,answer\n{directory},D.,A\n")
    (tmp_path / "tasks" / "task.py").write_text(TASK)
    monkeypatch.chdir(tmp_path / "user")
    monkeypatch.setenv("PWD", str(tmp_path / "stale"))
    with pytest.raises(SystemExit, match=r"^user$"):
        eval(f"../tasks/task.py{suffix}", task_args={"dataset": "q.csv"}, model="mockllm/model", display="none")


def test_home_directory_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert user_path("~/q.csv") == tmp_path / "q.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_read_text_decodes_supported_encodings(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("Señor’s €5\r\nÅ".encode(encoding))
    assert read_text(tmp_path / "a.txt") == "Señor’s €5\nÅ"


@pytest.mark.parametrize(
    "content",
    [
        "Zürich\nIt".encode() + b"\x92s Oslo.",
        "Zürich\nIt".encode("utf-8-sig") + b"\x92s Oslo.",
        "Town\nМосква".encode("cp1251"),
        "Town\nŁódź".encode("cp1250"),
        "Town\nZürich".encode("mac_roman"),
        "Town\n東京".encode("shift_jis"),
    ],
)
def test_non_unicode_text_is_rejected_with_its_line(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"a.txt, line 2: byte 0x.. in .* is not valid UTF-8. Save"):
        read_text(tmp_path / "a.txt")


def test_dataset_name_excludes_path():
    names = [get_dataset_name(name) for name in ("/home/ada/support.csv", "data/2wiki/test.json", "fictional-test")]
    assert names == ["support", "2wiki/test", "fictional-test"]
