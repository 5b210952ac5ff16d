"""Widgets that write to the state and follow it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

import ipywidgets as widgets

from bvwidget.charts.panels import applies
from bvwidget.charts.view import View
from bvwidget.core.formatting import show
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, flag, styled

#: Each option's label, and the settings that choosing it changes.
Choices = Mapping[str, Mapping[str, Any]]
#: A function of the first and the present view that returns the choices and the selected label.
ListChoices = Callable[[View, View], tuple[Choices, str]]


class Control(Protocol):
    widget: Any

    def follow(self, view: View) -> None: ...


Makers = Mapping[str, Callable[[], Control]]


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

    def show(
        self,
        labels: Iterable[str],
        changes: Iterable[Mapping[str, Any]],
        index: int,
        values: Sequence[float] = (),
    ) -> None:
        self._changes = list(changes)
        options = tuple(zip(labels, values or range(len(self._changes)), strict=True))
        with self.widget.hold_sync():
            self.put(options=options, disabled=len(options) < 2)
            self.put(index=index)


class NumberBox(Bound):
    """A text box for a number. Left empty, it sets None."""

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
    """Parse a number or percentage; None if empty. Other text is left for the option to reject."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        return text.strip() or None


class Slider(Choice):
    """A knob's slider. The browser does not follow a change in its options, so they are fixed."""

    def __init__(self, state: State, name: str) -> None:
        self._own, self._knob = state.view.candidate.knob(name), state.view.knob(name)
        super().__init__(state, _slider(name, self._knob.label))

    def suits(self, view: View) -> bool:
        """Whether this slider can be reused for the view. Replacing it would interrupt a drag."""
        name, own = self._knob.name, view.candidate.knob(self._knob.name)
        same = own is self._own or repr((own.label, own.values)) == repr(
            (self._own.label, self._own.values)
        )
        return same and self._knob.including(view.params[name]) is self._knob

    def follow(self, view: View) -> None:
        knob = self._knob
        changes = ({knob.name: value} for value in knob.values)
        self.show(map(show, knob.values), changes, knob.position(view.params[knob.name]))


class Steps(Choice):
    """A slider over fixed numbers. Any other value replaces the nearest, so it is never rounded."""

    def __init__(
        self,
        state: State,
        name: str,
        label: str,
        values: Sequence[float],
        read: Callable[[View], float],
    ) -> None:
        super().__init__(state, _slider(name, label))
        self._name, self._values, self._read = name, values, read

    def follow(self, view: View) -> None:
        values, now = list(self._values), self._read(view)
        place = min(range(len(values)), key=lambda i: abs(values[i] - now))
        values[place] = now
        self.show(map(show, values), ({self._name: value} for value in values), place, values)


def _slider(name: str, label: str) -> widgets.SelectionSlider:
    return styled(widgets.SelectionSlider(options=[("", 0)], description=label), f"bv-knob-{name}")


class Press:
    """A button with a fixed action."""

    def __init__(self, label: str, tip: str, action: Callable[[], None]) -> None:
        self.widget = button(label, tip, action)

    def follow(self, view: View) -> None:
        pass


class Switch:
    """A button that turns a field of the view on and off.

    The page may be behind the view, so page.js answers a click with what the button showed.
    """

    def __init__(self, state: State, name: str, label: str, label_when_on: str, tip: str) -> None:
        self.widget = button(
            label, tip, lambda: state.attempt({name: not getattr(state.view, name)})
        )
        styled(self.widget, f"bv-switch-{name}")
        self._name, self._labels = name, (label, label_when_on)

    def follow(self, view: View) -> None:
        on = bool(getattr(view, self._name))
        assign(self.widget, description=self.label(view, on), button_style="primary" if on else "")

    def label(self, view: View, on: bool) -> str:
        return self._labels[on]


class Group:
    """Controls in a box. Each is made when `controls=` and its condition first allow it."""

    def __init__(
        self,
        box: widgets.Box,
        makers: Makers,
        conditions: Mapping[str, Callable[[View], bool]] | None = None,
    ) -> None:
        self.widget, self._makers, self._conditions = box, makers, conditions or {}
        self._made: dict[str, Control] = {}
        self.shown: list[str] = []

    def follow(self, view: View, only: Sequence[str] | None = None) -> None:
        """Update and show the controls in `only`, by default those that `controls=` names."""
        wanted = filter(view.shows, self._makers) if only is None else only
        usable = (name for name in wanted if applies(name, view))
        self.shown = [name for name in usable if self._conditions.get(name, bool)(view)]
        for name in self.shown:
            self._made[name] = self._made.get(name) or self._makers[name]()
            self._made[name].follow(view)
        made = {name: self._made[name].widget for name in self._makers if name in self._made}
        for name, widget in made.items():
            flag(widget, "bv-hidden", name not in self.shown)
        assign(self.widget, children=tuple(made.values()))


class Picker(Choice):
    def __init__(self, state: State, name: str, label: str, offer: ListChoices) -> None:
        super().__init__(state, styled(widgets.Dropdown(description=label), f"bv-pick-{name}"))
        self._state, self._offer = state, offer

    def follow(self, view: View) -> None:
        choices, present = self._offer(self._state.first, view)
        self.show(choices, choices.values(), list(choices).index(present))


def button(label: str, tip: str, action: Callable[[], None]) -> widgets.Button:
    widget = widgets.Button(description=label, tooltip=tip)
    widget.on_click(lambda _: action())
    return styled(widget, "bv-button-" + label.lower().replace(" ", "-"))
