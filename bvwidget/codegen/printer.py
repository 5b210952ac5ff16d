"""Python source that rebuilds an estimator from its parameters."""

import inspect
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from keyword import iskeyword
from typing import Any

import numpy as np
from sklearn import get_config

from bvwidget.codegen.layout import Node, after, flat, layout
from bvwidget.codegen.source import definition, free_names
from bvwidget.core.formatting import plain

#: First arguments that read better without their names.
_PLAIN = "steps", "transformers", "func", "estimator", "regressor", "classifier"
_OURS = __name__.partition(".")[0]


@dataclass(frozen=True)
class Variable:
    """A placeholder that is printed as the name of a variable defined earlier in the code."""

    name: str


class Printer:
    """Prints values as source, and collects the imports and definitions that it needs."""

    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._plain_imports: set[str] = set()
        self._imported: dict[str, Any] = {}
        #: The source of our own functions and classes to copy into the code, by name.
        self.definitions: dict[str, str] = {}
        self.constants: dict[str, str] = {}
        #: Names that the user must define, each with a description.
        self.missing: dict[str, str] = {}

    def imports(self) -> list[str]:
        names = sorted(self._imports.items())
        lines = (
            layout((f"from {module} import (", [*sorted(found)], ")")) for module, found in names
        )
        bare = [line if "\n" in line else line.replace("(", "").replace(")", "") for line in lines]
        return [*sorted(self._plain_imports), *bare]

    def text(self, value: Any) -> str:
        """Return the source of a value, on one line."""
        return flat(self.node(value))

    def need(self, statement: str) -> None:
        """Add a statement such as `import numpy as np`."""
        self._plain_imports.add(statement)

    def node(self, value: Any) -> Node:
        value = plain(value)
        if isinstance(value, float) and not np.isfinite(value):
            return f'float("{value}")'
        if isinstance(value, Variable):
            return value.name
        if type(value) is str:  # in the quotes that carried source has
            return repr(value) if {"'", '"'} & set(value) else f'"{repr(value)[1:-1]}"'
        if value is None or type(value) in (bool, int, float, bytes, range):
            return repr(value)
        if isinstance(value, slice):
            bounds = [value.start, value.stop, value.step][: 2 if value.step is None else 3]
            bounds = [value.stop] if value.start is None and value.step is None else bounds
            return f"slice({', '.join(map(self.text, bounds))})"
        if isinstance(value, partial):
            given = [self.node(item) for item in (value.func, *value.args)]
            return f"{self._name(partial)}(", given + self._keywords(value.keywords), ")"
        if isinstance(value, dict):
            pairs = "{", [after(f"{self.text(k)}: ", self.node(v)) for k, v in value.items()], "}"
            is_ours = type(value).__module__.partition(".")[0] == _OURS
            return (f"{self._name(type(value))}(", [pairs], ")") if is_ours else pairs
        if isinstance(value, tuple):
            return "(", [self.node(item) for item in value], ",)" if len(value) == 1 else ")"
        if isinstance(value, list) or type(value).__name__ == "Index":
            items = "[", [self.node(item) for item in value], "]"
            are_names = all(isinstance(item, str | int) for item in value)
            return flat(items) if are_names else items
        if isinstance(value, set | frozenset | np.ndarray):
            maker = self._name(np.array if isinstance(value, np.ndarray) else type(value))
            return f"{maker}(", [self.node(np.array(list(value), dtype=object).tolist())], ")"
        if type(value).__name__ == "Timestamp":
            return f"{self._name(type(value))}({str(value)!r})"
        if hasattr(value, "__name__") and callable(value):
            return self._name(value)
        if hasattr(value, "get_params") or _holds_its_arguments(value):
            return f"{self._name(type(value))}(", self._arguments(value), ")" + self._output(value)
        return self._unknown(type(value).__name__)

    def _arguments(self, estimator: Any) -> list[Node]:
        """Return the constructor arguments that differ from their defaults."""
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
        first = next(iter(inspect.signature(type(estimator)).parameters.values()), None)
        unnamed = []
        if first and first.kind is first.POSITIONAL_OR_KEYWORD and first.name in _PLAIN:
            unnamed = [self.node(changed.pop(first.name))] if first.name in changed else []
        return unnamed + self._keywords(changed)

    def _keywords(self, values: dict[str, Any]) -> list[Node]:
        """Return keyword arguments. A name such as `lambda` can only be passed in a dict."""
        odd = {n: v for n, v in values.items() if iskeyword(n) or not n.isidentifier()}
        named = [after(f"{n}=", self.node(v)) for n, v in values.items() if n not in odd]
        return [*named, after("**", self.node(odd))] if odd else named

    def _output(self, estimator: Any) -> str:
        """Return its `.set_output(...)` call, if any. scikit-learn has no public getter for it."""
        chosen = getattr(estimator, "_sklearn_output_config", {}).get("transform")
        if chosen is None or chosen == "default" == get_config()["transform_output"]:
            return ""
        return f".set_output(transform={self.text(chosen)})"

    def _name(self, thing: Any) -> str:
        name, module = thing.__name__, getattr(thing, "__module__", None) or "numpy"
        if module.partition(".")[0] == _OURS:
            self._carry(module, name)
            return name
        parts = module.split(".")
        for public in (".".join(parts[: i + 1]) for i in range(len(parts))):
            if public != "__main__" and getattr(sys.modules.get(public), name, None) is thing:
                return self._import(public, name, thing)
        if name.isidentifier():
            self.missing[name] = "as you defined it"
            return name
        return self._unknown("function")

    def _import(self, module: str, name: str, thing: Any) -> str:
        if module == "builtins":
            return name
        if module == "numpy":
            self.need("import numpy as np")
            return f"np.{name}"
        if self._imported.setdefault(name, thing) is thing:
            self._imports[module].add(name)
            return name
        # Two libraries can share a name, as with imbalanced-learn's Pipeline.
        alias = f"{module.replace('.', '_')}_{name}"
        self._imports[module].add(f"{name} as {alias}")
        return alias

    def _unknown(self, kind: str) -> str:
        name = f"your_{kind.lower()}_{len(self.missing) + 1}"
        self.missing[name] = f"the {kind} that stood here"
        return name

    def _carry(self, module: str, name: str) -> None:
        """Copy one of our definitions into the code, after everything that it uses."""
        source = definition(module, name)
        if source is None or name in self.definitions or name in self.constants:
            return
        if source.startswith("import "):
            self.need(source)
        elif source.startswith(f"from {_OURS}"):
            self._carry(source.split()[1], name)
        elif source.startswith("from "):
            _, origin, _, names = source.split(maxsplit=3)
            self._imports[origin].add(names)
        else:
            carried = self.constants if source.startswith(f"{name} = ") else self.definitions
            carried[name] = ""
            for other in free_names(source):
                self._carry(module, other)
            del carried[name]  # so that it comes after them
            carried[name] = source


def _holds_its_arguments(value: Any) -> bool:
    """Whether it is a scikit-learn object whose attributes are its constructor's arguments."""
    if not type(value).__module__.startswith("sklearn.") or not hasattr(value, "__dict__"):
        return False
    return vars(value).keys() == inspect.signature(type(value)).parameters.keys()
