"""Prints architope/_keywords.py, from the library's table of options."""

import json
import textwrap
from typing import Any

from architope import _core

# The arguments of `fit` and the methods of an estimator take the place of these.
NO_KEYWORDS = {
    "data",
    "out",
    "target",
    "regression",
    "report",
    "held-out",
    "encoding",
    "no-neighbours",
    "space",
    "models",
}
ONLY_FOR_NUMBERS = {"loss", "exposure", "zero", "allow-negative"}
TYPES = {
    "text": "str",
    "names": "str | Sequence[str]",
    "flag": "bool",
    "whole": "int",
    "number": "float",
    "any": "Any",
}
CONVENTIONS = [
    ("n_jobs", "int | None", "None", "If given, it replaces `threads`; -1 is one on each core"),
    ("random_state", "Any", "None", "If given, it replaces `seed`"),
    (
        "verbose",
        "bool | None",
        "None",
        "Whether to show progress; by default, in a terminal or a notebook",
    ),
]


def literal(value: Any) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def keyword(option: dict[str, Any]) -> tuple[str, str, str, str]:
    """Its name, type, default and help."""
    choices = ", ".join(map(literal, option["value"].split("|")))
    kind = TYPES.get(option["kind"], f"Literal[{choices}]")
    default = None if option["default"] in ("", []) else option["default"]
    if default is None and kind != "Any":
        kind += " | None"
    words = option["help"].removesuffix("; repeatable").removeprefix("fit: ")
    return option["name"].replace("-", "_"), kind, literal(default), words


def class_text(name: str, keywords: list[tuple[str, str, str, str]]) -> str:
    lines = [f"class {name}(Estimator):", '    """Parameters', "    ----------"]
    for key, kind, default, words in keywords:
        lines.append(f"    {key} : {kind}, default={default}")
        lines += textwrap.wrap(f"{words}.", 100, initial_indent=" " * 8, subsequent_indent=" " * 8)
    lines += ['    """', "", "    def __init__(", "        self,", "        *,"]
    lines += [f"        {key}: {kind} = {default}," for key, kind, default, _ in keywords]
    lines += ["    ) -> None:", *(f"        self.{key} = {key}" for key, *_ in keywords)]
    return "\n".join(lines)


def module_text() -> str:
    options = [
        own
        for own in json.loads(_core.options())
        if own["name"] not in NO_KEYWORDS and own["only"] != "compare"
    ]
    shared = [own for own in options if own["name"] not in ONLY_FOR_NUMBERS]
    pieces = [
        '"""The estimators\' keywords. `make keywords` writes them from the options."""\n\n'
        "from collections.abc import Sequence\nfrom typing import Any, Literal\n\n"
        "from ._estimator import Estimator",
        class_text("RegressorKeywords", [*map(keyword, options), *CONVENTIONS]),
        class_text("ClassifierKeywords", [*map(keyword, shared), *CONVENTIONS]),
    ]
    return "\n\n\n".join(pieces) + "\n"


if __name__ == "__main__":
    print(module_text(), end="")
