"""Users' names of types, labels and properties, made safe inside a measure's name and phrase."""

from unicodedata import is_normalized
from urllib.parse import quote

PUNCTUATION = " -./:+~"


def in_name(text: str) -> str:
    """The text with other characters written as in a URL, so that it can stand between backticks.

    Commas, apostrophes and equals signs are among them, so no text can pass for another measure.
    """
    return "".join(letter if _is_plain(letter) else quote(letter) for letter in text)


def in_phrase(text: str) -> str:
    """The text without anything that a phrase would fill in."""
    return text.replace("{}", "{ }").replace("(s)", "( s)")


def _is_plain(letter: str) -> bool:
    return letter in PUNCTUATION or (f"a{letter}".isidentifier() and is_normalized("NFKC", letter))
