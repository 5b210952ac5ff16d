"""LaTeX as MathML that every browser draws alike.

latex2mathml passes on much of what it does not understand, so its output is checked here.
"""

import html
import re
import unicodedata
from contextlib import suppress
from itertools import accumulate
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from latex2mathml.tokenizer import tokenize

from bvwidget.core.errors import InputError

#: What the notebook shows and the converter lacks, and what stands in for it.
_REWRITES = {
    r"\\(begin|end)\s*\{(align(ed)?(at)?|flalign)\*?\}(\{\d+\}|\[[tbc]\])?": r"\\\1{align*}",
    r"\\(begin|end)\s*\{(gather(ed)?|multline|eqnarray|equation)\*?\}": r"\\\1{matrix}",
    r"\\(begin|end)\s*\{dcases\}": r"\\\1{cases}",
    r"\\\\\[[-\d. ]+[a-z]{2}\]": r"\\\\",
    r"\\(label\{[^}]*\}|nonumber|notag|allowbreak|nobreak|hfill)": " ",
    r"\\operatorname\*?\s*\{(?![a-zA-Z ]+\})([^{}]*)\}": r"\\mathop{\\mathrm{\1}}",
    r"\\(arg|argmin|argmax)(?![a-zA-Z])": r"\\operatorname{\1}",
}
_TEXT = re.compile(r"(\\text(?!color|style)[a-z]*|\\[hm]box)\{((?:\\[{}$]|[^{}$]|\$[^$]*\$)*+)\}")
#: Within text: maths between its marks, or a sign or space that only maths has.
_MATHS = re.compile(r"(?<!\\)\$(.*?)\$|\\\((.*?)\\\)|(\\[,;:!{}]|\\(?:l?dots|q?quad)\b)")
_ENVIRONMENT = re.compile(r"\\begin\{(?!([pbBvV]|small)?matrix|array|cases|split|align\*)")
#: Fences and arrows that a font for text often lacks.
_RARE_SIGNS = re.compile("[‖∥∣⌈-⌋⟦-⟩↔-⇿⟵-⟿]")
_PARTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2)
_PARTS |= {"msubsup": 3, "munderover": 3}


def mathml(latex: str) -> str:
    """Return the formula as a `math` element, or raise an `InputError` that names its fault."""
    if not latex.strip():
        return ""
    latex = _TEXT.sub(_maths_outside, latex)
    for pattern, replacement in _REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    _check_tokens(list(tokenize(latex)))
    try:
        root = convert_to_element(latex, display="block")
    except Exception as error:  # it has a class for each mistake, and no message
        reason = re.sub(r"\B(?=[A-Z])", " ", type(error).__name__.removesuffix("Error")).lower()
        is_named = type(error).__module__ != "builtins" and "tokens" not in reason
        raise _refusal(reason if is_named else "a command lacks an argument") from None
    for element in root.iter():
        _check_element(element)
        _mend(element)
    # Written out by us, as the converter's own text would let `<` through.
    return tostring(root, encoding="unicode")


def _refusal(reason: str) -> InputError:
    return InputError(
        f"the formula cannot be shown: {reason}. Correct it, or write it another way."
    )


def _maths_outside(text: re.Match[str]) -> str:
    r"""Return `\text{if $x$}` as `\text{if }{x}`."""
    parts = enumerate(
        _MATHS.sub(lambda maths: "\0" + maths[maths.lastindex or 0] + "\0", text[2]).split("\0")
    )
    return "".join(f"{'' if i % 2 else text[1]}{{{part}}}" for i, part in parts)


def _check_tokens(tokens: list[str]) -> None:
    depths = [0, *accumulate((token == "{") - (token == "}") for token in tokens)]
    if min(depths) < 0 or depths[-1]:
        raise _refusal(r"its braces do not pair up, or are nested inside \text")
    for token in filter(_ENVIRONMENT.match, tokens):
        raise _refusal(f"{token} is not supported")


def _check_element(element: Element) -> None:
    sign = element.text if element.tag == "mi" else None
    if sign == "}" or len(element) != _PARTS.get(element.tag, len(element)):
        raise _refusal("a fraction, script or accent lacks a part")
    if sign == "&":
        raise _refusal(r"& belongs in an environment such as aligned, and \& is the sign")


def _plain_text(element: Element) -> str:
    """Return the characters that an element's text stands for."""
    text = element.text or ""
    if element.tag == "mtext":
        text = re.sub(r"\\([%$&#_])", r"\1", text)
    elif text.startswith("\\") and (code := convert_symbol(text)):  # as after \big
        text = chr(int(code, 16))
    text = html.unescape(text).replace("\\\xa0", "\xa0")
    if command := re.search(r"\\[^\s\\]+", text):
        raise _refusal(f"{command[0]} is unknown, or out of place")
    return text


def _mend(element: Element) -> None:
    element.attrib.pop("href", None)
    text = _plain_text(element)
    # WebKit draws nothing for a sign that may stretch, if its first font lacks that sign.
    if element.tag == "mo" and _RARE_SIGNS.fullmatch(text):
        element.set("stretchy", "false")
    # Chromium knows no variant but "normal", so the letters themselves must be bold or script.
    if element.get("mathvariant", "normal") != "normal":
        variant = element.attrib.pop("mathvariant")
        text = "".join(_styled(letter, variant) for letter in text)
    element.text = text


def _styled(letter: str, variant: str) -> str:
    """Return Unicode's form of a letter in a variant such as "bold", if it has one."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.replace("bold-", "bold ")
    for prefix in "mathematical ", "":
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix}{style} {name}")
    return letter
