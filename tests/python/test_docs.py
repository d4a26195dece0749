"""The manual's examples run as printed: each page in order, in an empty folder."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path
from textwrap import dedent

import pytest
import typer

from mirlink import datasets
from mirlink.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("docs/*.md")), ROOT / "README.md"]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PUBLIC = [*(name for name in datasets.NAMES if name != "example"), "sm2mir", "sm2mir_files"]
NEEDS_DATA = re.compile(rf"\b({'|'.join(PUBLIC)}|MIRLINK_DATA|mirlink reproduce)\b")


def blocks(page):
    # The README's shell lines install the package and run these very tests.
    languages = {"python"} if page.name == "README.md" else {"python", "sh"}
    text = page.read_text(encoding="utf-8")
    return [
        (found[2], "\n" * text.count("\n", 0, found.start(3)) + dedent(found[3]))
        for found in BLOCK.finditer(text)
        if found[2] in languages
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.exists() and blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, request, tmp_path, monkeypatch):
    examples = blocks(page)
    if any(NEEDS_DATA.search(code) for _, code in examples):
        monkeypatch.setenv("MIRLINK_DATA", str(request.getfixturevalue("data_dir")))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for language, code in examples:
        if language == "python":
            exec(compile(code, page, "exec"), variables)
        else:
            command = ["bash", "-euo", "pipefail", "-c", code]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            assert result.returncode == 0, f"{code.strip()}\n{result.stderr}"


def test_the_reference_lists_every_option():
    reference = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"--[a-z-]+", reference))
    commands = typer.main.get_command(app).commands.values()
    options = {name for command in commands for option in command.params for name in option.opts}
    assert {name for name in options if name.startswith("--")} - documented == set()
