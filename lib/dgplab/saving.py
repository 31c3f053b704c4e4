"""Models on disk: a NumPy .npz archive with a JSON description. Nothing is pickled."""

import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from dgplab.arrays import Array

FORMAT = 2
_STORABLE: dict[str, type] = {}
_MIGRATIONS: dict[tuple[type, int], Callable[[Any], None]] = {}


def storable[Class: type](cls: Class) -> Class:
    """Allow a class in saved files. Its name and attributes become part of the format."""
    _STORABLE[cls.__name__] = cls
    return cls


def migration[Stored](
    cls: type[Stored], *, to: int
) -> Callable[[Callable[[Stored], None]], Callable[[Stored], None]]:
    """Mark a function that alters a `cls`, as read from the format before, to suit format `to`."""
    return lambda migrate: _MIGRATIONS.setdefault((cls, to), migrate)


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write beside `path` and then rename, so that a failure leaves the old file whole."""
    arrays: dict[str, Any] = {}
    description = json.dumps({"dgplab_format": FORMAT, "model": _encode(model, arrays)})
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: its folder does not exist.")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            np.savez_compressed(file, description=np.array(description), **arrays)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `model.save(path)` wrote."""
    damage = (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)
    with open(path, "rb") as file:
        try:
            with NpzFile(file, allow_pickle=False) as archive:
                description = json.loads(archive["description"].item())
                version = description["dgplab_format"]
                if version <= FORMAT:
                    return _decode(description["model"], archive, version)
        except damage as error:
            raise ValueError(f"{path} is damaged, or is not a dgplab model ({error}).") from error
    raise ValueError(
        f"{path} was saved by a newer dgplab (format {version}; this one reads up to {FORMAT}). "
        "Upgrade dgplab to open it."
    )


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # a generator passed as random_state is spent; the fit itself is kept
    if isinstance(value, list | range):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if _STORABLE.get(type(value).__name__) is type(value):
        return {"class": type(value).__name__, "state": _encode(vars(value), arrays)}
    if not hasattr(value, "__array__"):
        raise TypeError(f"A {type(value).__name__} cannot be saved.")
    array = np.asarray(value)
    if array.dtype == object:
        return {"objects": _encode(array.tolist(), arrays)}
    key = f"array{len(arrays)}"
    arrays[key] = array
    return {"array": key}


def _decode(node: Any, arrays: Any, version: int) -> Any:
    match node:
        case list():
            return [_decode(item, arrays, version) for item in node]
        case {"tuple": items}:
            return tuple(_decode(items, arrays, version))
        case {"dict": items}:
            return {key: _decode(item, arrays, version) for key, item in items.items()}
        case {"objects": items}:
            return np.array(_decode(items, arrays, version), dtype=object)
        case {"array": key}:
            return arrays[key]
        case {"class": name, "state": state}:
            if name not in _STORABLE:
                raise ValueError(f"it holds a {name}, which may need a newer dgplab")
            instance: object = object.__new__(_STORABLE[name])
            vars(instance).update(_decode(state, arrays, version))
            for later in range(version + 1, FORMAT + 1):
                if migrate := _MIGRATIONS.get((type(instance), later)):
                    migrate(instance)
            return instance
    return node
