"""Reduces text to its letters and digits, in which case, spacing, punctuation and accents leave no trace."""

import re
import string
import unicodedata

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Marks that writers leave out at will: accents, Hebrew and Arabic vowel points, variation selectors.
# Also the apostrophes and the Arabic stretching stroke that Unicode counts as letters.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f\u02b9-\u02bf\u0640]")
# Han and kana; then Thai, Lao, Myanmar and Khmer.
_DENSE = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"
_SPELLED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Where a script has no spaces, a word is taken to be as long as its words usually are.
_WORD = re.compile(rf"([{_DENSE}]{{1,2}}|[{_SPELLED}]{{1,4}}|[^\s{_DENSE}{_SPELLED}]+)(\s*)")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        # Going through the capital joins letters that share one, such as i and the dotless i.
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).upper().casefold())
        kept = "".join(sign for sign in plain if unicodedata.category(sign)[0] in "LNM")
        self[code] = _OPTIONAL.sub("", kept)
        return self[code]


_FOLDS = _Folds()


def fold(text: str) -> bytes:
    """UTF-8. Each character folds by itself, so the fold of two texts is their folds joined."""
    folded = text.encode(errors="ignore").translate(_LOWER, _ASCII_SIGNS)
    if folded.isascii():
        return folded
    return _NON_ASCII.sub(lambda run: run[0].translate(_FOLDS), folded.decode()).encode()


def sentences(text: str) -> list[list[bytes]]:
    """The folded words of each sentence or line."""
    found: list[list[bytes]] = [[]]
    for word, gap in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if folded := fold(word):
            found[-1].append(folded)
        if "\n" in gap or word[-1] in ".?!:\u3002":
            found.append([])
    return [sentence for sentence in found if sentence]


def words(text: str) -> list[bytes]:
    return [word for sentence in sentences(text) for word in sentence]
