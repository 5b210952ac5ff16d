"""Widgets that write to the state and follow it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import ipywidgets as widgets

from bvwidget.core.words import show
from bvwidget.ui.state import State
from bvwidget.ui.tree import assign, styled
from bvwidget.ui.view import View

#: A label, and what choosing it changes.
Choices = Mapping[str, Mapping[str, Any]]
#: From the first view and the present one: the choices, and the label of the one in force.
Offer = Callable[[View, View], tuple[Choices, str]]


class Control(Protocol):
    widget: Any

    def follow(self, view: View) -> None: ...


class Bound:
    """A widget whose trait writes to the state, except while it is following the state."""

    def __init__(
        self, state: State, widget: Any, trait: str, changes: Callable[[Any], Mapping[str, Any]]
    ) -> None:
        self.widget, self._following = widget, False

        def chosen(change: dict) -> None:
            with state.lock:
                if not self._following and change["new"] is not None:
                    state.attempt(changes(change["new"]))

        widget.observe(chosen, trait)

    def put(self, **traits: Any) -> None:
        self._following = True
        try:
            assign(self.widget, **traits)
        finally:
            self._following = False


class Choice(Bound):
    """A list of options, each of which makes some changes."""

    def __init__(self, state: State, widget: Any) -> None:
        self._changes: list[Mapping[str, Any]] = []
        super().__init__(state, widget, "index", lambda index: self._changes[index])

    def show(self, labels: Iterable[str], changes: Iterable[Mapping[str, Any]], index: int) -> None:
        self._changes = list(changes)
        options = tuple((label, i) for i, label in enumerate(labels))
        with self.widget.hold_sync():
            self.put(options=options, disabled=len(options) < 2)
            self.put(index=index)


class Range(Bound):
    """A slider from a low to a high number, in steps."""

    def __init__(
        self,
        state: State,
        name: str,
        label: str,
        span: tuple[float, float, float],
        read: Callable[[View], float],
    ) -> None:
        slider = widgets.FloatSlider(min=span[0], max=span[1], step=span[2], description=label)
        super().__init__(state, styled(slider, f"bv-knob-{name}"), "value", lambda v: {name: v})
        self._read = read

    def follow(self, view: View) -> None:
        self.put(value=self._read(view))


class NumberBox(Bound):
    """A number to type, or nothing for None."""

    def __init__(
        self, state: State, name: str, label: str, hint: str, read: Callable[[View], str]
    ) -> None:
        box = widgets.Text(description=label, placeholder=hint, continuous_update=False)
        super().__init__(
            state, styled(box, f"bv-type-{name}"), "value", lambda text: {name: _typed(text)}
        )
        self._read = read

    def follow(self, view: View) -> None:
        self.put(value=self._read(view))


def _typed(text: str) -> float | str | None:
    """What cannot be read stays text, for the option's own check to explain."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        return text.strip() or None


class Slider(Choice):
    """The browser does not follow a change in a slider's options, so they are fixed."""

    def __init__(self, state: State, name: str) -> None:
        self._own, self._knob = state.view.study.knob(name), state.view.knob(name)
        slider = widgets.SelectionSlider(options=[("", 0)], description=self._knob.label)
        super().__init__(state, styled(slider, f"bv-knob-{name}"))

    def suits(self, view: View) -> bool:
        """A value off the grid keeps its place, as a new slider would end a drag."""
        own, name = view.study.knob(self._knob.name), self._knob.name
        return own is self._own and self._knob.including(view.params[name]) is self._knob

    def follow(self, view: View) -> None:
        knob = self._knob
        changes = ({knob.name: value} for value in knob.values)
        self.show(map(show, knob.values), changes, knob.position(view.params[knob.name]))


class Picker(Choice):
    def __init__(self, state: State, name: str, label: str, offer: Offer) -> None:
        super().__init__(state, styled(widgets.Dropdown(description=label), f"bv-pick-{name}"))
        self._state, self._offer = state, offer

    def follow(self, view: View) -> None:
        choices, present = self._offer(self._state.first, view)
        self.show(choices, choices.values(), list(choices).index(present))


def button(label: str, tip: str, action: Callable[[], None]) -> widgets.Button:
    widget = widgets.Button(description=label, tooltip=tip)
    widget.on_click(lambda _: action())
    return styled(widget, "bv-button-" + label.lower().replace(" ", "-"))
