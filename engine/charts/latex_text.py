"""Turns any text into LaTeX that prints it as it was typed, with no package loaded."""

import re
import unicodedata

# It prints a character where the engine or the document's packages know it, and else its number.
CHARACTER_MACRO = (
    r"\providecommand{\biasswitchchar}[2]{\ifdefined\Umathcode#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else{[U+#2]}\fi\fi}"
)
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ−≤≥≈≠∞",
        [
            "\\alpha",
            "\\beta",
            "\\gamma",
            "\\delta",
            "\\varepsilon",
            "\\zeta",
            "\\eta",
            "\\theta",
            "\\iota",
            "\\kappa",
            "\\lambda",
            "\\mu",
            "\\nu",
            "\\xi",
            "\\pi",
            "\\rho",
            "\\sigma",
            "\\tau",
            "\\upsilon",
            "\\varphi",
            "\\chi",
            "\\psi",
            "\\omega",
            "\\Gamma",
            "\\Delta",
            "\\Theta",
            "\\Lambda",
            "\\Xi",
            "\\Pi",
            "\\Sigma",
            "\\Phi",
            "\\Psi",
            "\\Omega",
            "-",
            "\\leq",
            "\\geq",
            "\\approx",
            "\\neq",
            "\\infty",
        ],
        strict=True,
    )
)
_ESCAPES = {
    **{each: rf"\{each}" for each in "#$%&_{}"},
    # After a row's end, LaTeX would take these for options.
    **{each: f"{{{each}}}" for each in "[]*"},
    **{each: rf"\ensuremath{{{command}}}" for each, command in _GREEK.items()},
    # LaTeX knows these, but its default font lacks them.
    **{each: rf"{{\fontencoding{{T1}}\selectfont {each}}}" for each in "ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ«»‹›‚„˛"},  # noqa: RUF001
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}


def latex_text(text: str) -> str:
    """The text as one line of LaTeX."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or two would join into a dash or a quote


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return " "
    if ord(character) <= 0xFF:
        return character
    return rf"\biasswitchchar{{{character}}}{{{ord(character):04X}}}"
