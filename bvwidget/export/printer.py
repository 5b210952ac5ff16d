"""Python source that rebuilds an estimator from its parameters."""

import ast
import inspect
import sys
from collections import defaultdict
from typing import Any

import numpy as np

from bvwidget.core.formatting import plain

WIDTH = 88
#: First arguments that read better without their names.
_PLAIN = "steps", "transformers", "func"
_OURS = __name__.partition(".")[0]

#: Text, or an opening, items and a closing that can be spread over several lines.
Node = str | tuple[str, list["Node"], str]


class Printer:
    """Writes values, and collects what the written code depends on."""

    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._plain_imports: set[str] = set()
        #: Source that is carried along, by name.
        self.definitions: dict[str, str] = {}
        #: Names that the reader must define, with what each stands for.
        self.missing: dict[str, str] = {}

    def imports(self) -> list[str]:
        names = sorted(self._imports.items())
        lines = (layout((f"from {module} import (", sorted(found), ")")) for module, found in names)
        flat = [line if "\n" in line else line.replace("(", "").replace(")", "") for line in lines]
        return [*sorted(self._plain_imports), *flat]

    def node(self, value: Any) -> Node:
        value = plain(value)
        if isinstance(value, float) and not np.isfinite(value):
            return f'float("{value}")'
        if value is None or type(value) in (bool, int, float, str, bytes, slice, range):
            return repr(value)
        if isinstance(value, dict):
            return (
                "{",
                [
                    _after(f"{layout(self.node(k), width=10**6)}: ", self.node(v))
                    for k, v in value.items()
                ],
                "}",
            )
        if isinstance(value, tuple):
            return "(", [self.node(item) for item in value], ",)" if len(value) == 1 else ")"
        if isinstance(value, list) or type(value).__name__ == "Index":
            return "[", [self.node(item) for item in value], "]"
        if isinstance(value, set | frozenset | np.ndarray):
            maker = self._name(np.array if isinstance(value, np.ndarray) else type(value))
            return f"{maker}(", [self.node(np.array(list(value), dtype=object).tolist())], ")"
        if type(value).__name__ == "Timestamp":
            return f"{self._name(type(value))}({str(value)!r})"
        if hasattr(value, "__name__") and callable(value):
            return self._name(value)
        if hasattr(value, "get_params") or _holds_its_arguments(value):
            return f"{self._name(type(value))}(", self._arguments(value), ")"
        return self._unknown(type(value).__name__)

    def _arguments(self, estimator: Any) -> list[Node]:
        """Those that differ from their defaults."""
        defaults: dict[str, Any] = {}
        for kind in reversed(type(estimator).__mro__[:-1]):
            parameters = inspect.signature(kind).parameters if "__init__" in vars(kind) else {}
            defaults |= {name: parameter.default for name, parameter in parameters.items()}
        found = (
            estimator.get_params(deep=False)
            if hasattr(estimator, "get_params")
            else vars(estimator)
        )
        changed = {
            n: v for n, v in found.items() if n not in defaults or repr(v) != repr(defaults[n])
        }
        first = next(iter(inspect.signature(type(estimator)).parameters), None)
        unnamed = [self.node(changed.pop(first))] if first in changed and first in _PLAIN else []
        return unnamed + [_after(f"{name}=", self.node(value)) for name, value in changed.items()]

    def _name(self, thing: Any) -> str:
        name, module = thing.__name__, getattr(thing, "__module__", None) or "numpy"
        if module.partition(".")[0] == _OURS:
            self._carry(module, name)
            return name
        parts = module.split(".")
        for public in (".".join(parts[: i + 1]) for i in range(len(parts))):
            if public != "__main__" and getattr(sys.modules.get(public), name, None) is thing:
                if public != "builtins":
                    self._imports[public].add(name)
                return name
        if name.isidentifier():
            self.missing[name] = "as you defined it"
            return name
        return self._unknown("function")

    def _unknown(self, kind: str) -> str:
        name = f"your_{kind.lower()}_{len(self.missing) + 1}"
        self.missing[name] = f"the {kind} that stood here"
        return name

    def _carry(self, module: str, name: str) -> None:
        """Take one of our definitions along, after everything in its module that it uses."""
        source = inspect.getsource(sys.modules[module])
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Import):
                aliases = (a for a in statement.names if (a.asname or a.name) == name)
                self._plain_imports |= {f"import {ast.unparse(alias)}" for alias in aliases}
            elif isinstance(statement, ast.ImportFrom) and name in (
                a.name for a in statement.names
            ):
                self._imports[str(statement.module)].add(name)
            elif name == _defined(statement) and name not in self.definitions:
                used = {part.id for part in ast.walk(statement) if isinstance(part, ast.Name)}
                self.definitions[name] = ""
                for other in sorted(used - {name}):
                    self._carry(module, other)
                del self.definitions[name]  # so that it comes after them
                self.definitions[name] = str(ast.get_source_segment(source, statement))


def _holds_its_arguments(value: Any) -> bool:
    """As scikit-learn's column selector and most of its splitters do."""
    if not type(value).__module__.startswith("sklearn.") or not hasattr(value, "__dict__"):
        return False
    return vars(value).keys() == inspect.signature(type(value)).parameters.keys()


def _defined(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    return getattr(statement, "name", None)


def _after(prefix: str, node: Node) -> Node:
    return prefix + node if isinstance(node, str) else (prefix + node[0], node[1], node[2])


def layout(node: Node, indent: str = "", width: int = WIDTH) -> str:
    """On one line if it fits, else an item to a line."""
    if isinstance(node, str):
        return node
    opening, items, closing = node
    flat = opening + ", ".join(layout(item, width=sys.maxsize) for item in items) + closing
    if len(indent) + len(flat) < width:
        return flat
    if len(items) == 1 and not isinstance(items[0], str) and closing == ")":
        return layout((opening + items[0][0], items[0][1], items[0][2] + closing), indent)
    lines = "".join(f"{indent}    {layout(item, indent + '    ')},\n" for item in items)
    return f"{opening}\n{lines}{indent}{closing.removeprefix(',')}"
