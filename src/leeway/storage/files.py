"""Writing a file whole or not at all, and refusing one that is damaged."""

import csv
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from leeway.core.errors import InputError, RunError

FORMAT = 1

type Tensors = dict[str, np.ndarray]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is safely on disk."""
    scratch = path.with_name(f".part.{path.name}")
    try:
        scratch.touch()
        mode = scratch.stat().st_mode
        yield scratch
        scratch.chmod(mode)  # safetensors would leave a file that only its owner can read.
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except (OSError, safetensors.SafetensorError) as error:
        raise RunError(
            f"Could not write {path}: {error}. Any earlier copy is whole. Check the disk's space and permissions."
        ) from None
    finally:
        if scratch.is_file():
            scratch.unlink()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to make sense of `path` into one message that names it."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Restore it from a copy.") from None
    except (OSError, ValueError, LookupError, TypeError, csv.Error, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {error}). Restore it from a copy.") from None


def check_format(path: Path, record: Mapping[str, Any]) -> None:
    if record["format"] > FORMAT:
        raise InputError(
            f"{path} is in format {record['format']}, and this Leeway reads up to {FORMAT}. Upgrade Leeway."
        )


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another --out.") from None
    return folder


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return dict(json.loads(path.read_bytes()))


def write_tensors(path: Path, tensors: Mapping[str, np.ndarray], record: Mapping[str, Any]) -> None:
    """Save arrays, with a JSON `record` and a checksum of both, in a format that holds no code."""
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    text = json.dumps({"format": FORMAT, **record})
    with replacing(path) as scratch:
        safetensors.numpy.save_file(arrays, scratch, {"record": text, "crc32": _checksum(arrays, text)})


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    with reading(path), safetensors.safe_open(path, "numpy") as file:
        header, names = file.metadata(), file.keys()
        record = json.loads(header["record"])
        check_format(path, record)
        arrays = {name: file.get_tensor(name) for name in names}
        if _checksum(arrays, header["record"]) != header["crc32"]:
            raise ValueError("its checksum does not match")
        return arrays, record


def _checksum(arrays: Tensors, text: str) -> str:
    value = zlib.crc32(text.encode())
    for name in sorted(arrays):
        value = zlib.crc32(arrays[name].ravel().data, zlib.crc32(name.encode(), value))
    return f"{value:08x}"
