import shutil

import pytest

from claimcut.reports import code_digest


@pytest.mark.parametrize("package", ["solvers", "scorers", "graph_server", "local"])
def test_digest_changes_with_each_package(package, tmp_path, monkeypatch):
    get_directory, compute_digest = code_digest.get_package_directory, code_digest.compute_code_digest.__wrapped__
    original_digest = compute_digest()
    copy = shutil.copytree(get_directory(package), tmp_path / package)
    monkeypatch.setattr(
        code_digest, "get_package_directory", lambda name: copy if name == package else get_directory(name)
    )
    assert compute_digest() == original_digest
    with (copy / "__init__.py").open("a") as source:
        source.write("CHANGED = True\n")
    assert compute_digest() != original_digest
