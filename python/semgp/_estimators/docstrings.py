"""Lets `help()` on an estimator show the parameters and attributes that it inherits."""

import inspect
import re

_HEADING = re.compile(r"\n\n(Parameters|Attributes)\n-+\n")
_ENTRY = re.compile(r"^(\S.*)\n(?: .*\n?)+", re.MULTILINE)


def with_inherited_sections(estimator: type, root: type) -> str:
    """The estimator's docstring, with the entries of its bases up to `root` after its own."""
    bases = [base for base in estimator.__mro__ if issubclass(base, root)]
    parts = [_HEADING.split(inspect.cleandoc(base.__doc__ or "")) for base in bases]
    sections: dict[str, dict[str, str]] = {"Parameters": {}, "Attributes": {}}
    for _, *rest in parts:
        for heading, body in zip(rest[::2], rest[1::2], strict=True):
            for entry in _ENTRY.finditer(body):
                sections[heading].setdefault(entry[1], entry[0].rstrip())
    texts = ("\n".join([name, "-" * len(name), *each.values()]) for name, each in sections.items())
    return "\n\n".join([parts[0][0], *texts])
