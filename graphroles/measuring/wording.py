"""Words in measures' names and phrases, among them users' own types, labels and properties."""

from unicodedata import is_normalized
from urllib.parse import quote

PUNCTUATION = " -./:+~"
PLURALS = {"has": "have", "is": "are", "passes": "pass"}


def in_name(text: str) -> str:
    """The text with other characters written as in a URL, so that it can stand between backticks.

    Commas, apostrophes and equals signs are among them, so no text can pass for another measure.
    """
    return "".join(letter if _is_plain(letter) else quote(letter) for letter in text)


def in_phrase(text: str) -> str:
    """The text without anything that a phrase would fill in."""
    return text.replace("{}", "{ }").replace("(s)", "( s)")


def in_plural(phrase: str) -> str:
    """A phrase of the table's own, said of several nodes: "pass on {} of what they receive"."""
    verb, _, rest = phrase.partition(" ")
    rest = rest.replace(" it receives", " they receive").replace(" it sends", " they send")
    return f"{PLURALS.get(verb, verb.removesuffix('s'))} {rest}"


def _is_plain(letter: str) -> bool:
    return letter in PUNCTUATION or (f"a{letter}".isidentifier() and is_normalized("NFKC", letter))
