"""A digest of the source code that determines a run's results."""

from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("solvers", "scorers", "graph_server", "local", "writing")
SOURCE_SUFFIXES = (".py", ".json", ".jsonl", ".toml", ".jinja", ".txt")


@cache
def compute_code_digest() -> str:
    """Hash the solvers, scorers, graph, embedded engine and report writer, which can change within a version."""
    digest = sha256()
    for package in PACKAGES:
        for path in sorted(get_package_directory(package).rglob("*"), key=Path.as_posix):
            if path.suffix in SOURCE_SUFFIXES:
                digest.update(sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()[:12]


def get_package_directory(package: str) -> Path:
    """Return the directory of `claimcut.<package>` without importing it."""
    spec = find_spec(f"claimcut.{package}")
    assert spec and spec.origin
    return Path(spec.origin).parent
