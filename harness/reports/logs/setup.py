"""A run's `Setup`, read from its log header, with prompts, secrets and local paths redacted."""

import re
from pathlib import PureWindowsPath
from typing import Any

from claimcut.reports.logs.archive import Json
from claimcut.reports.provenance import compute_digest, redact_text
from claimcut.reports.run import Setting, Setup

SECRET_KEY = re.compile(r"key|token|secret|password|auth|credential", re.IGNORECASE)
LOCAL_PATH = re.compile(r"(^|/)([/~.]|[A-Za-z]:)|\\|(/.*){4}|\.gguf$")
# These affect latency, but not the content of replies.
TRANSPORT_SETTING_NAMES = {
    *("max_connections", "adaptive_connections", "max_retries", "max_transient_retries", "cache", "batch"),
    *("timeout", "attempt_timeout", "stream_idle_timeout"),
}


def read_setup(header: Json, score: str | None) -> Setup:
    spec, plan = header["eval"], header.get("plan") or {}
    metadata, model_args, steps = spec.get("metadata") or {}, spec.get("model_args") or {}, plan.get("steps") or []
    solvers = [step["solver"].removeprefix("claimcut/") for step in steps]

    settings: Json = {}
    for group in (
        *(step.get("params") or {} for step in steps),
        {key: value for key, value in (spec.get("task_args") or {}).items() if key != "dataset"},
        (spec.get("model_generate_config") or {}) | (plan.get("config") or {}),
        model_args,
        {role: _get_role_model(one) for role, one in (spec.get("model_roles") or {}).items()},
    ):
        for key, value in group.items():
            while key in settings:  # two steps can each have a `template`
                key += "_"
            settings[key] = value

    provider, _, model = spec["model"].partition("/")
    revision = metadata.get("model_revision") or model_args.get("revision")
    return Setup(
        task=_strip_local_path(spec["task"]),
        task_version=spec.get("task_version", 0),
        dataset=_strip_local_path(str(metadata.get("dataset") or spec["dataset"].get("name") or spec["task"])),
        data_hash=_strip_optional_path(metadata.get("data_hash")),
        model=f"{provider}/{_strip_local_path(model)}",
        revision=_strip_optional_path(revision),
        solver="+".join(map(_strip_local_path, solvers)) or "generate",
        settings={
            key: _redact_setting(key, value)
            for key, value in settings.items()
            if value is not None and key not in TRANSPORT_SETTING_NAMES
        },
        score=score,
        created=spec["created"],
        commit=(spec.get("revision") or {}).get("commit"),
        packages=spec.get("packages") or {},
        hardware=metadata.get("hardware"),
        code_digest=_read_code_digest(spec, steps),
        reducer=_read_reducer(spec),
        explicit_settings=sorted({key for step in steps for key in step.get("params_passed") or {}}),
    )


def _read_code_digest(spec: Json, steps: list[Json]) -> str | None:
    """The logged digest covers only claimcut's code, so the git commit stands in for the code of another solver."""
    digest = (spec.get("metadata") or {}).get("code_digest")
    if digest and not all(step["solver"].startswith("claimcut/") for step in steps):
        return compute_digest([digest, (spec.get("revision") or {}).get("commit")])
    return redact_text(str(digest)) if digest else None


def _read_reducer(spec: Json) -> str | None:
    """Return the epoch reducer of the headline metric, or None for the mean."""
    reducers = spec["config"].get("epochs_reducer") or ["mean"]
    reducer = (spec.get("headline_metric") or {}).get("reducer") or reducers[0]
    return None if reducer == "mean" else str(reducer)


def _redact_setting(key: str, value: Any) -> Setting:
    if isinstance(value, bool | int | float):
        return value
    if SECRET_KEY.search(key):
        return "hidden"
    return redact_text(value) if isinstance(value, str) else f"#{compute_digest(value)}"


def _get_role_model(config: Any) -> Any:
    return config["model"].rpartition("/")[2] if isinstance(config, dict) else config


def _strip_local_path(text: str) -> str:
    return PureWindowsPath(text).name if LOCAL_PATH.search(text) else text  # a Windows path splits at both slashes


def _strip_optional_path(value: Any) -> str | None:
    return None if value is None else _strip_local_path(str(value))
