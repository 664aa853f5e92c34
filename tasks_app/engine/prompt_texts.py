"""The fixed passages of prompts, which are the files in texts/."""

from functools import cache
from pathlib import Path


@cache
def text(name: str) -> str:
    return (Path(__file__).with_name("texts") / f"{name}.md").read_text(encoding="utf-8").strip()
