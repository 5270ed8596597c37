"""A table of a TOML file, whose mistakes are reported by key."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

REQUIRED: Any = object()
_KINDS = {
    int: "a whole number",
    float: "a number",
    str: "text",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class Section:
    def __init__(self, values: Any, where: str, keys: set[str]) -> None:
        self.values, self.where = values, where
        if not isinstance(values, dict):
            raise ValueError(f"{where}: expected a table, got {values!r}")
        for key in values.keys() - keys:
            close = difflib.get_close_matches(key, keys, 1)
            hint = f"did you mean {close[0]}?" if close else f"expected {', '.join(sorted(keys))}"
            raise self.error(key, f"unknown key; {hint}")

    def path(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def error(self, key: str, message: str) -> ValueError:
        return ValueError(f"{self.path(key)}: {message}")

    def get(self, key: str, kind: type, default: Any = REQUIRED) -> Any:
        if key not in self.values:
            if default is REQUIRED:
                raise self.error(key, "this key is needed")
            return default
        value = self.values[key]
        if type(value) is not kind and not (kind is float and type(value) is int):
            raise self.error(key, f"expected {_KINDS[kind]}, got {value!r}")
        return value

    def whole(self, key: str, default: int | None, low: int, high: int) -> Any:
        value = self.get(key, int, default)
        if value is not None and not low <= value <= high:
            raise self.error(key, f"must be between {low} and {high}, got {value}")
        return value

    def one_of(self, *keys: str) -> str:
        given = [key for key in keys if key in self.values]
        if len(given) != 1:
            raise ValueError(f"{self.where}: give exactly one of {' and '.join(keys)}")
        return given[0]

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, OSError, ImportError, AttributeError, SyntaxError) as error:
            raise self.error(key, str(error)) from error
