"""The embedding model's files: a folder, the Hugging Face cache, or one download."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from core.errors import OTHER_MODEL, MemoryUnavailable

GRAPH = "onnx/model.onnx"
_FILES = [GRAPH, f"{GRAPH}_data", "config.json", "tokenizer.json", "tokenizer_config.json"]


def locate(model: str, announce: Callable[[str], None]) -> Path:
    """Once the files are here, no start needs the network."""
    folder = Path(model).expanduser()
    if folder.is_absolute():
        if not _complete(folder):
            raise MemoryUnavailable(
                f"The embedding model's folder, {model}, lacks {GRAPH}, config.json or tokenizer.json. {OTHER_MODEL}"
            )
        return folder

    from huggingface_hub import snapshot_download

    with contextlib.suppress(Exception):
        cached = Path(snapshot_download(model, allow_patterns=_FILES, local_files_only=True))
        if _complete(cached):
            return cached
    announce(f"Downloading the embedding model {model}. This happens once.")
    try:
        folder = Path(snapshot_download(model, allow_patterns=_FILES))
        cause = f"it has no {GRAPH}"
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        cause = type(error).__name__
    if folder.is_absolute() and _complete(folder):
        return folder
    raise MemoryUnavailable(
        f"The embedding model {model} could not be downloaded from huggingface.co ({cause}). Check the "
        f"connection. {OTHER_MODEL}"
    )


def _complete(folder: Path) -> bool:
    return all((folder / name).exists() for name in (GRAPH, "config.json", "tokenizer.json"))
