"""The embedded model: the inspect provider `local/…`, on OpenVINO GenAI."""

import os

from claimcut.local.provider import DEFAULT_MODEL, get_default_model, get_task_model

__all__ = ["DEFAULT_MODEL", "get_default_model", "get_task_model"]

# OpenVINO reports usage as it is imported, and the hub client with each download, unless these are set first.
# The modules of this package that import them are loaded later, on first use.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
