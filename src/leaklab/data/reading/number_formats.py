"""Writes a number as an Excel number format shows it."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|.', re.IGNORECASE | re.DOTALL)
_DECIMAL = re.compile(r"([#0?]+(?:,[#0?]+)*)?(?:\.([#0?]*))?(?:[Ee]\+(0+))?")
_FRACTION = re.compile(r"([#0?]+ +)?[#0?]+/(?:([#0?]+)|([1-9]\d*))")
_PLACEHOLDERS = frozenset({*"0123456789#?.", "General"})
# Wide enough for every digit of the largest float.
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def unformatted(value: float) -> str:
    return f"{value:.15g}"


def formatted(value: float, number_format: str) -> str | None:
    """None for a format that is not understood, such as one with conditions."""
    if number_format.lower() in ("", "general", "@"):
        return unformatted(value)
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token.startswith(("[<", "[>", "[=")):
            return None
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # The sections are for positive numbers, negative numbers and zero.
    own = 1 if value < 0 else 2 if value == 0 else 0
    tokens = sections[own] if own < len(sections) else sections[0]
    sign = "-" if value < 0 and len(sections) == 1 else ""
    places = [index for index, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if not places:
        return _literal(tokens).strip() or None
    before, after = tokens[: places[0]], tokens[places[-1] + 1 :]
    number = Decimal(unformatted(abs(value))) * 100 ** tokens.count("%")
    digits = _digits(number, "".join(tokens[places[0] : places[-1] + 1]).replace("\\ ", " "))
    if digits is None or after[:1] == [","]:  # a last comma divides by 1,000
        return None
    return sign + f"{_literal(before)}{digits}{_literal(after)}".strip() or None


def _literal(tokens: list[str]) -> str:
    return "".join(map(_shown_token, tokens))


def _shown_token(token: str) -> str:
    if token.startswith("[$"):  # a currency with its locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")  # colours and padding show no text


def _digits(number: Decimal, pattern: str) -> str | None:
    if pattern == "General":
        return unformatted(float(number))
    if fraction := _FRACTION.fullmatch(pattern):
        return _fraction(Fraction(number), fraction)
    if not (decimal := _DECIMAL.fullmatch(pattern)):
        return None
    whole, decimals, exponent = decimal[1] or "", decimal[2] or "", decimal[3]
    if not exponent:
        return _fixed(number, whole, decimals)
    if len(whole) != 1:
        return None
    number = Context(prec=len(decimals) + 1, rounding=ROUND_HALF_UP).plus(number)
    power = number.adjusted() if number else 0
    return f"{_fixed(number.scaleb(-power), whole, decimals)}E{power:+0{len(exponent) + 1}d}"


def _fixed(number: Decimal, whole: str, decimals: str) -> str:
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(decimals)))
    integer, _, fraction = f"{rounded:f}".partition(".")
    integer = (f"{int(integer):,}" if "," in whole else integer).lstrip("0").zfill(whole.count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return f"{integer}.{fraction}" if fraction else integer


def _fraction(number: Fraction, pattern: re.Match[str]) -> str:
    if pattern[3]:
        denominator = int(pattern[3])
        numerator = int(number * denominator + Fraction(1, 2))
    else:
        numerator, denominator = number.limit_denominator(10 ** len(pattern[2]) - 1).as_integer_ratio()
    if not pattern[1]:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    if not numerator:
        return str(whole)
    return f"{whole or ''} {numerator}/{denominator}".lstrip()
