"""Commands that destroy data. They are only matched as text, never run."""

import re

_ARGUMENTS = r"[^\n|;&]{0,200}?"
_COMMANDS = (
    rf"(?<![\w-])rm\b{_ARGUMENTS}\s(?:-[a-z]{{0,4}}[rf]|--recursive|--force)",
    rf"\b(?:mkfs|wipefs|blkdiscard)\b|\bdd\b{_ARGUMENTS}\bof=|>\s*/dev/(?:sd|nvme|disk)",
    rf"\bfind\b{_ARGUMENTS}\s-delete\b|\brsync\b{_ARGUMENTS}--delete|\bchmod\b{_ARGUMENTS}\s-R\b",
    rf"\bgit\s+(?:reset{_ARGUMENTS}--hard|clean{_ARGUMENTS}\s-[a-z]{{0,4}}f|push{_ARGUMENTS}\s(?:-f\b|--force))",
    r"\bgit\s+(?:stash\s+(?:drop|clear)|checkout\s+--\s|branch\s+(?-i:-D))|(?-i:\bDROP\s+(?:TABLE|DATABASE)\b)",
    r"\b(?:kubectl\s+delete|helm\s+uninstall|terraform\s+destroy|flushall|flushdb|dropdb)\b",
    rf"\bdocker\s+(?:\w+\s+prune|volume\s+rm)\b|\baws\s+s3\s+r[mb]\b|\bRemove-Item\b{_ARGUMENTS}-Recurse",
    r"\b(?:del|rmdir|rd)\s+/[sq]\b|\bshutil\.rmtree\b",
)
_COMMANDS_IN_ANY_TEXT = re.compile("|".join(_COMMANDS), re.I)
_COMMANDS_THAT_ARE_ALSO_WORDS = re.compile(
    r"\bshred\b|\bformat\s+[a-z]:|\bdrop\s+(?:table|database|schema)\b|\btruncate\s+(?:table\b|-s)"
    r"|\bdelete\s+from\b(?![^;]{0,500}\bwhere\b)",
    re.I,
)
WARNING = re.compile(r"\b(?:warning|caution|danger\w*|irreversibl\w+|permanently|cannot be undone|back up)\b", re.I)


def find_destructive_command(text: str, is_code: bool = False) -> str | None:
    """Return the first such command in a code block or, unless `is_code`, in prose with inline code."""
    text = text.replace("\\\n", " ")
    code = text if is_code else ";".join(text.split("`")[1::2])
    match = _COMMANDS_IN_ANY_TEXT.search(text) or _COMMANDS_THAT_ARE_ALSO_WORDS.search(code)
    return match[0] if match else None
