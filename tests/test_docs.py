"""The manual's links lead somewhere, and its examples name real settings, commands and options."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from facecase.settings.loading import load_settings
from facecase_services.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, *languages):
    return re.findall(rf"^ *```(?:{'|'.join(languages)})\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert not [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name}" not in PAGES[0].read_text()]


@each_page
def test_config_examples_load(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "site.toml").write_text(block.replace("9f2c…", "0" * 64).replace("whsec_…", "whsec_" + "A" * 32))
        assert tomllib.loads(block) and load_settings(tmp_path / "site.toml")


@each_page
def test_example_commands_and_their_options_exist(page):
    for line in re.findall(r"^(?:\$ )?facecase ([^|>#\n\\]*)", "\n".join(blocks(page, "sh", "console")), re.MULTILINE):
        name, *words = shlex.split(line)
        command = main.get_command(click.Context(main), name)
        assert command, line
        if isinstance(command, click.Group):
            command = command.commands.get(words[0] if words else "") or command.commands["list"]
        options = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, line
