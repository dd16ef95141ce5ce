import json
import signal
import stat
import subprocess
import sys

import pytest

from claimcut.errors import InputError
from claimcut.memory import MemoryFile
from claimcut.solvers.memory.store import Changes

WRITER = """
import sys
from claimcut.memory.file import MemoryFile
from claimcut.solvers.memory.records import Note
from claimcut.solvers.memory.store import Changes

print(flush=True)
input()
for index in range(int(sys.argv[3])):
    with MemoryFile(sys.argv[1]).update_memory() as memory:
        memory.apply_changes(Changes([Note(text=f"{sys.argv[2]} {index}", question="")]))
    print(index, flush=True)
"""


def commit_question(path):
    with MemoryFile(path).update_memory() as memory:
        memory.apply_changes(Changes())


def test_two_processes_and_a_kill_lose_nothing_committed(tmp_path):
    path, pipes = tmp_path / "memory.json", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", WRITER, path, "killed", "100000"], **pipes) as killed,
        subprocess.Popen([sys.executable, "-c", WRITER, path, "finished", "30"], **pipes) as finished,
    ):
        for process in (killed, finished):
            process.stdout.readline()
        for process in (killed, finished):
            print(file=process.stdin, flush=True)
        lines = [killed.stdout.readline() for _ in range(20)]
        killed.send_signal(signal.SIGKILL)
        lines += killed.stdout.readlines()
        finished.stdout.read()
    commit_question(path)
    texts = {record.text for record in MemoryFile(path).read_memory().records.values()}
    assert texts >= {f"killed {line.strip()}" for line in lines} | {f"finished {index}" for index in range(30)}
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-20], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: b"\xff\x00\xfe" + data, "is damaged"),
        (lambda data: b'{"version": 7, "name": "another program"}', "not a memory file"),
        (lambda data: data.replace(b'"decline"', b'"check"'), "is damaged"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "version 2.*Upgrade"),
    ],
)
def test_damaged_file_is_refused_and_left_as_it_is(tmp_path, damage, message):
    commit_question(path := tmp_path / "memory.json")
    path.write_bytes(data := damage(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        commit_question(path)
    assert path.read_bytes() == data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_that_an_editor_saved_still_opens(tmp_path, encoding):
    commit_question(path := tmp_path / "memory.json")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding, newline="\r\n")
    assert MemoryFile(path).read_memory().question_count == 1


def test_update_keeps_permissions_and_symbolic_links(tmp_path):
    commit_question(path := tmp_path / "memory.json")
    path.chmod(0o600)
    (link := tmp_path / "link.json").symlink_to(path)
    commit_question(link)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and MemoryFile(path).read_memory().question_count == 2


def test_failed_update_is_not_seen_by_later_readers(tmp_path):
    commit_question(path := tmp_path / "memory.json")
    with pytest.raises(RuntimeError), MemoryFile(path).update_memory() as memory:
        memory.apply_changes(Changes())
        raise RuntimeError
    assert MemoryFile(path).read_memory().question_count == 1
