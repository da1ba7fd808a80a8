"""Text that a spreadsheet would run gets an apostrophe in front, which the reader takes off again.

A sign or `@` before one plain word, as in `-5` or `@alice`, calls nothing, so such ids stay as
they are. Text that looks escaped already is escaped once more, which makes the rule reversible.
"""

FORMULA = r"'*(?:[=\t\r]|\s*=|\s*[-+@].*[^\pL\pN_.])"
VECTOR_COLUMN = "embedding_{}"
"""Only a file with these columns is taken to be ours."""
