"""Sentences with computed numbers in them, which nbval can check."""

from inspect import cleandoc

lazy from IPython.display import display

_MARKUP = set("\\`*_{}[]<>#|~&!:@")


def say(text: str) -> None:
    """Show Markdown. Pass any text that came from a user's file through `plain` first."""
    display({"text/markdown": cleandoc(text)}, raw=True)


def plain(text: object) -> str:
    """Text that Markdown, HTML and MathJax all show as it is.

    >>> plain("<b>*")
    '&#60;b&#62;&#42;'
    """
    escaped = "".join(f"&#{ord(c)};" if c in _MARKUP else c for c in " ".join(str(text).split()))
    return escaped.replace("$", "<span>&#36;</span>")  # alone in its element, a dollar cannot open an equation
