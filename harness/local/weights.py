"""Resolve a model's name to files that the engine can load: download, convert and cache them."""

import json
import shutil
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants, hf_hub_download, model_info, snapshot_download, try_to_load_from_cache

from claimcut.data import user_path
from claimcut.errors import InputError
from claimcut.hub_client import configure_hub_client
from claimcut.local.checkpoint import METADATA_PATTERNS, TENSOR_PATTERN, read_checkpoint
from claimcut.local.convert import MODEL_FILE, convert_model
from claimcut.local.gguf_files import check_architecture
from claimcut.local.layers import FORMAT_VERSION, get_layer_format
from claimcut.local.model_families import PINNED_REVISIONS, describe_supported_sources

# What the KV cache holds for the named models with longer contexts.
MAX_CONTEXT_TOKENS = 32768


@dataclass(frozen=True)
class Weights:
    path: Path
    """A directory in OpenVINO's format."""
    context_length: int
    revision: str | None = None
    model_type: str | None = None
    supports_prompt_lookup: bool = False
    """`path` holds a dense transformer with rewritten layers and a byte-level tokenizer."""
    gguf_path: Path | None = None
    """The model's file, if `path` holds only its tokenizer."""


def prepare(name: str) -> Weights:
    """Return loadable weights for a GGUF file, a model directory, a hub repository or `owner/repository/file.gguf`.

    Raises:
        InputError: The model does not exist or is not supported. No weights have been downloaded in the latter case.
    """
    path = user_path(name)
    if path.is_file():
        return _prepare_gguf(path)
    if path.is_dir():
        return _prepare_directory(path, _get_cache_directory(path.name, _hash_file_stats(sorted(path.iterdir()))), None)
    configure_hub_client()
    try:
        return _prepare_hub_gguf(name) if name.endswith(".gguf") else _prepare_repository(name)
    except InputError:
        raise
    except Exception as error:  # The hub client's errors share no base class.
        raise InputError(f"Model 'local/{name}' is not a local path and could not be fetched: {error}") from error


def download_checkpoint(repository: str, revision: str | None = None) -> Path:
    """Validate a checkpoint's metadata, then download its tensors. `revision` defaults to the pinned one."""
    configure_hub_client()
    revision = revision or PINNED_REVISIONS[repository]
    directory = Path(snapshot_download(repository, revision=revision, allow_patterns=METADATA_PATTERNS))
    read_checkpoint(directory, repository)
    snapshot_download(repository, revision=revision, allow_patterns=[TENSOR_PATTERN])
    return directory


def _prepare_hub_gguf(name: str) -> Weights:
    parts = name.split("/", 2)
    if len(parts) < 3 or parts[0] in ("", ".", "..", "~"):
        raise InputError(f"Model 'local/{name}': there is no file {user_path(name)}.")
    repository, filename = "/".join(parts[:2]), parts[2]
    if not isinstance(try_to_load_from_cache(repository, filename), str):
        metadata = model_info(repository).gguf or {}
        if metadata.get("architecture"):
            check_architecture(metadata["architecture"], name)
    path = Path(hf_hub_download(repository, filename))
    return _prepare_gguf(path)


def _prepare_repository(repository: str) -> Weights:
    revision = PINNED_REVISIONS.get(repository)
    if revision is None:
        info = model_info(repository)
        revision, filenames = str(info.sha), [sibling.rfilename for sibling in info.siblings or []]
        if MODEL_FILE in filenames:
            directory = snapshot_download(repository, revision=revision, allow_patterns=["*config.json", "openvino_*"])
            return _read_weights(Path(directory), revision)
        if not any(fnmatch(filename, TENSOR_PATTERN) for filename in filenames):
            return _prepare_hub_gguf(f"{repository}/{_select_gguf_file(repository, filenames)}")
    cache_directory = _get_cache_directory(repository, revision)
    if cache_directory.exists():
        return _read_weights(cache_directory, revision)
    return _prepare_directory(download_checkpoint(repository, revision), cache_directory, revision)


def _select_gguf_file(repository: str, filenames: list[str]) -> str:
    candidates = [filename for filename in filenames if filename.endswith(".gguf")]
    if not candidates:
        raise InputError(f"{repository} has no safetensors, GGUF or OpenVINO weights. {describe_supported_sources()}")
    if len(candidates) > 1:
        raise InputError(
            f"{repository} holds several models. Name one, as local/{repository}/FILE: {', '.join(candidates)}."
        )
    return candidates[0]


def _prepare_directory(directory: Path, cache_directory: Path, revision: str | None) -> Weights:
    if not (directory / "config.json").exists():
        raise InputError(f"{directory} is not a model directory: it has no config.json. For GGUF, name the file.")
    if (directory / MODEL_FILE).exists():
        return _read_weights(directory, revision)
    read_checkpoint(directory, str(directory))
    if not any(directory.glob(TENSOR_PATTERN)):
        raise InputError(f"{directory} has no {TENSOR_PATTERN} file. {describe_supported_sources()}")
    _convert_atomically(directory, cache_directory)
    return _read_weights(cache_directory, revision)


def _read_weights(directory: Path, revision: str | None) -> Weights:
    config = json.loads((directory / "config.json").read_bytes())
    context_length = min(config["max_position_embeddings"], MAX_CONTEXT_TOKENS)
    return Weights(
        directory, context_length, revision, config.get("model_type"), config.get("supports_prompt_lookup", False)
    )


def _prepare_gguf(path: Path) -> Weights:
    cache_directory = _get_cache_directory(path.stem, _hash_file_stats([path]))
    _convert_atomically(path, cache_directory)
    if (cache_directory / MODEL_FILE).exists():
        return _read_weights(cache_directory, None)
    return replace(_read_weights(cache_directory, None), gguf_path=path)


def _convert_atomically(source: Path, cache_directory: Path) -> None:
    """Convert `source` unless `cache_directory` exists. An interrupted conversion leaves no directory."""
    partial_directory = cache_directory.with_name(f"{cache_directory.name}.partial")
    cache_directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_directory.with_name(f"{cache_directory.name}.lock")):
        if cache_directory.exists():
            return
        shutil.rmtree(partial_directory, ignore_errors=True)
        partial_directory.mkdir()
        try:
            convert_model(source, partial_directory)
            partial_directory.rename(cache_directory)
        except RuntimeError as error:  # OpenVINO's only exception type.
            raise InputError(f"{source} cannot be converted: {error}") from error
        finally:
            shutil.rmtree(partial_directory, ignore_errors=True)


def _hash_file_stats(paths: list[Path]) -> str:
    stats = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return sha256(repr(stats).encode()).hexdigest()


def _get_cache_directory(name: str, revision: str) -> Path:
    directory_name = f"{name.replace('/', '--')}-{revision[:12]}-{get_layer_format()}-v{FORMAT_VERSION}"
    return Path(constants.HF_ASSETS_CACHE) / "claimcut" / directory_name
