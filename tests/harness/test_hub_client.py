import pytest
from huggingface_hub import constants

from claimcut.hub_client import configure_hub_client


@pytest.mark.parametrize(("configured", "expected"), [(1_500_000_000, 3600), (25, 25)])
def test_metadata_timeout_is_capped(monkeypatch, configured, expected):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", configured)
    configure_hub_client()
    assert expected == constants.HF_HUB_ETAG_TIMEOUT
