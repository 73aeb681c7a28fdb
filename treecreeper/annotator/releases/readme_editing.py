"""Reads a UD README, and changes its metadata and changelog. Every other character stays as it is."""

import re
from collections.abc import Mapping
from datetime import date

FIELDS = (
    *("Data available since", "License", "Includes text", "Parallel", "Genre"),
    *("Lemmas", "UPOS", "XPOS", "Features", "Relations", "Contributors", "Contributing", "Contact"),
)
_FIELD = re.compile(rf"^[ \t]*(?P<name>{'|'.join(FIELDS)}):[ \t]*(?P<value>[^\r\n]*?)[ \t]*(?=\r?$)", re.MULTILINE)
# The banner, with the heading or the fence that some treebanks put before it.
_BLOCK = re.compile(r"^(?:#+ *Metadata\s+)?(?:(?:<pre>|```)\s+)?=== *Machine-readable", re.MULTILINE | re.IGNORECASE)
_CHANGELOG = re.compile(
    r"^[#* ]*change *log[:* ]*\r?\n(?:[-=]{3,}\r?\n)?(?:[ \t]*\r?\n)*", re.MULTILINE | re.IGNORECASE
)
_ENTRY = re.compile(r"^\* \d{4}-.*(?:\n  \* .*)*", re.MULTILINE)
_SECTION_HEADING = re.compile(r"#(?!#)(.*)|===(.*?)=+.*")


def _in_style_of(readme: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in readme else text


def _fields(readme: str) -> dict[str, re.Match[str]]:
    """Prose above the block may have a line such as `Contact: …` of its own."""
    block = _BLOCK.search(readme)
    return {found["name"]: found for found in _FIELD.finditer(readme, block.start())} if block else {}


def metadata(readme: str) -> dict[str, str]:
    return {name: found["value"] for name, found in _fields(readme).items()}


def metadata_block(values: Mapping[str, str]) -> str:
    banner = "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(79, "=")
    lines = (f"{name}: {values[name]}" for name in FIELDS if name in values)
    return "\n".join(["<pre>", banner, *lines, "=" * 79, "</pre>"])


def with_metadata(readme: str, values: Mapping[str, str]) -> str:
    if values and not _fields(readme):
        return readme + _in_style_of(readme, f"\n{metadata_block(values)}\n")
    for name, value in values.items():
        fields = _fields(readme)
        if name not in fields:
            end = max(found.end() for found in fields.values())
            readme = readme[:end] + _in_style_of(readme, f"\n{name}: {value}") + readme[end:]
        elif fields[name]["value"] != value:
            readme = f"{readme[: fields[name].start('name')]}{name}: {value}{readme[fields[name].end() :]}"
    return readme


def changelog_entry(day: date, version: str, notes: list[str]) -> str:
    title = f"v{version}" if version[0].isdigit() else version
    return "\n".join([f"* {day} {title}", *(f"  * {note}" for note in notes)])


def with_entry(readme: str, entry: str) -> str:
    """At the top of the changelog. A README without one gets it before the metadata, which must come last."""
    if heading := _CHANGELOG.search(readme):
        place, added = heading.end(), f"{entry}\n\n"
    elif block := _BLOCK.search(readme):
        place, added = block.start(), f"# Changelog\n\n{entry}\n\n"
    else:
        place, added = len(readme), f"\n\n# Changelog\n\n{entry}\n"
    return readme[:place] + _in_style_of(readme, added) + readme[place:]


def entries(readme: str) -> list[str]:
    """Of a changelog that was written here, newest first."""
    heading = _CHANGELOG.search(readme)
    return _ENTRY.findall(readme, heading.end()) if heading else []


def newest_version(readme: str) -> str:
    """As the top of the changelog spells it, after the date."""
    words = next(iter(entries(readme)), "").split()
    return words[2] if len(words) > 2 else ""


def summary(readme: str) -> str:
    """That section as UD measures it: with its line ends, and with single spaces."""
    lines, is_inside = [], False
    for line in readme.removeprefix("\ufeff").splitlines():
        if heading := _SECTION_HEADING.fullmatch(line.strip()):
            is_inside = (heading[1] or "").strip().lower() == "summary"
        elif is_inside:
            lines.append(" ".join(line.split()) + "\n")
    return "".join(lines)
