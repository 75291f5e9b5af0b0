"""Hands a step's result to the next step through files: JSON, raw arrays and Arrow columns. Nothing is pickled."""

import dataclasses
import json
from collections.abc import Collection
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

T = TypeVar("T")


def save(content: object, folder: Path, without: Collection[str] = ()) -> None:
    """Stores a record, but for the fields that `load` will be given."""
    frames = count()
    numbers: dict[int, int] = {}  # a record that is referred to twice is stored once

    def encode(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            if id(value) in numbers:
                return {"same_as": numbers[id(value)]}
            names = [
                field.name for field in dataclasses.fields(value) if value is not content or field.name not in without
            ]
            state = {name: encode(getattr(value, name)) for name in names}
            numbers[id(value)] = len(numbers)
            return {"class": f"{type(value).__module__}:{type(value).__name__}", "state": state}
        if isinstance(value, np.ndarray):
            start = arrays.tell()
            np.save(arrays, value, allow_pickle=False)
            return {"array": start}
        if isinstance(value, pl.Series):
            return {"column": encode(value.to_frame())}
        if isinstance(value, pl.DataFrame):
            name = f"frame{next(frames)}.arrow"
            value.write_ipc(folder / name)
            return {"frame": name}
        if isinstance(value, list | tuple):
            plain = set(map(type, value)) <= {str, int, float}
            return {
                "tuple" if isinstance(value, tuple) else "list": value if plain else list(map(encode, value)),
                "plain": plain,
            }
        if isinstance(value, dict):
            # As pairs, because JSON would turn a key that is a number into text.
            return {"dict": [[key, encode(item)] for key, item in value.items()]}
        if isinstance(value, range):
            return {"range": [value.start, value.stop]}
        if isinstance(value, Path):
            return {"path": value.as_posix()}
        return value.item() if isinstance(value, np.generic) else value

    with (folder / "arrays.npy").open("wb") as arrays:
        (folder / "content.json").write_text(json.dumps(encode(content)))
    content = None  # `encode` refers to itself, and would keep it until the next search for garbage


def load(kind: type[T], folder: Path, **given: object) -> T:
    """The record that was saved in the folder."""
    records: list[object] = []

    def decode(node: Any) -> Any:
        match node:
            case {"class": name, "state": state}:
                module, _, attribute = name.partition(":")
                found = getattr(import_module(module), attribute) if module.startswith("pcacore.") else None
                if not (isinstance(found, type) and dataclasses.is_dataclass(found)):
                    raise TypeError(f"{name} is not a record of pcacore's")
                content = {key: decode(item) for key, item in state.items()}
                records.append(found(**content, **(given if node is root else {})))
                return records[-1]
            case {"same_as": number}:
                return records[number]
            case {"array": start}:
                arrays.seek(start)
                return np.load(arrays, allow_pickle=False)
            case {"column": frame}:
                return decode(frame).to_series()
            case {"frame": name}:
                with (folder / name).open("rb") as file:
                    return pl.read_ipc(file)
            case {"list": items, "plain": plain}:
                return items if plain else list(map(decode, items))
            case {"tuple": items}:
                return tuple(map(decode, items))
            case {"dict": items}:
                return {key: decode(item) for key, item in items}
            case {"range": ends}:
                return range(*ends)
            case {"path": path}:
                return Path(path)
        return node

    root = json.loads((folder / "content.json").read_bytes())
    with (folder / "arrays.npy").open("rb") as arrays:
        content = decode(root)
    records.clear()  # `decode` refers to itself, and would keep them until the next search for garbage
    assert isinstance(content, kind)
    return content
