"""Every relative link in the Markdown files leads to a file, and every anchor to a heading."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("adapters", "api", "benchmarks", "core", "docs", "examples", "sql", "tests")


def pages():
    nested = (page for folder in FOLDERS for page in (ROOT / folder).rglob("*.md"))
    return sorted(
        {page.resolve() for page in (*ROOT.glob("*.md"), *nested) if "node_modules" not in page.parts}
    )


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))):
        url = urlsplit(link)
        if not url.scheme:
            yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


def anchors(page):
    """As GitHub makes them from headings, numbering the repeats."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    return [
        f"{page.name} -> {file.name}#{anchor}".removesuffix("#")
        for file, anchor in links(page)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]


def test_every_link_and_anchor_leads_somewhere():
    assert [link for page in pages() for link in broken_links(page)] == []


def test_the_readme_links_to_every_page_of_the_manual():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert {page.name for page in (ROOT / "docs").glob("*.md") if page not in linked} == set()


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# It's `here`\n[ok](#its-here) [ok](a.md) [ok](https://example.com/x) `[code](x)`\n"
        "[`file`](b.md) [heading](a.md#comment)\n```sh\n# comment\n```\n"
    )
    assert broken_links(page) == ["a.md -> b.md", "a.md -> a.md#comment"]
