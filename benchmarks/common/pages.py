"""Figures as Markdown, and their place in the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def time_text(microseconds: float) -> str:
    return f"{microseconds:.0f}" if microseconds >= 20 else f"{microseconds:.2f}"


def markdown_table(lines: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def replace_section(path: Path, key: str, body: str) -> None:
    section = f"<!-- {key} -->\n{body}\n<!-- end -->"
    page = path.read_text(encoding="utf-8")
    page, found = re.subn(
        f"<!-- {key} -->.*?<!-- end -->", lambda _: section, page, flags=re.DOTALL
    )
    path.write_text(page if found else f"{page}\n{section}\n", encoding="utf-8")
