"""Nested calls and lists, broken into lines with hanging indents."""

WIDTH = 100
#: Pipeline steps of at most this many characters may share a line.
SHORT = 40

#: Text, or an opening, items and a closing that can be spread over several lines.
Node = str | tuple[str, list["Node"], str]


def flat(node: Node) -> str:
    if isinstance(node, str):
        return node
    opening, items, closing = node
    return opening + ", ".join(map(flat, items)) + closing


def after(prefix: str, node: Node) -> Node:
    return prefix + node if isinstance(node, str) else (prefix + node[0], node[1], node[2])


def layout(node: Node) -> str:
    lines = [""]
    _write(node, "", lines)
    return "\n".join(line.rstrip() for line in lines)


def _write(node: Node, suffix: str, lines: list[str]) -> None:
    """Append the node to `lines`, wrapping at WIDTH. A long pipeline step starts a new line."""
    if isinstance(node, str) or not node[1] or _fits(lines[-1], node, suffix):
        lines[-1] += flat(node) + suffix
        return
    opening, items, closing = node
    indent = " " * (len(lines[-1]) - len(lines[-1].lstrip()) + 4)
    lines[-1] += opening
    are_steps = closing == "]" and len(items) > 1 and all(item[0] == "(" for item in items)
    for i, item in enumerate(items):
        end = closing + suffix if i == len(items) - 1 else ", "
        fits = _fits(lines[-1], item, end)
        if are_steps:
            shares = i > 0 and max(len(flat(items[i - 1])), len(flat(item))) <= SHORT
            breaks = not (shares and fits)
        elif isinstance(item, str) or _fits(indent, item, end):
            breaks = not fits
        else:
            breaks = not _fits(lines[-1], item[0], "")
        if breaks:
            lines.append(indent)
        _write(item, end, lines)


def _fits(line: str, node: Node, suffix: str) -> bool:
    return len(line + flat(node) + suffix.rstrip()) <= WIDTH
