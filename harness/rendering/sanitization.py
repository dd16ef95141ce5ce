"""Text from files, file names and replies, made safe to print on a terminal."""

JOINERS = "\u200c\u200d"  # They are not printable, but Persian and emoji need them.


def sanitize_line(text: str) -> str:
    """Return `text` as one line without control characters."""
    return " ".join("".join(char if char.isprintable() or char in JOINERS else " " for char in text).split())


def sanitize_lines(text: str) -> str:
    """Return `text` without control characters, apart from its line feeds."""
    return "\n".join(line if line.isprintable() else sanitize_line(line) for line in text.split("\n"))
