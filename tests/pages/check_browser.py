"""The HTML pages in Chromium, with no mathematics font installed: on a phone, and on paper as Poppler draws it.

`make test-pages` runs this file. Its name keeps it out of `make test`, which must not need these programs.
"""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from certify.cli import main

ROOT = Path(__file__).parents[2]
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]
TERMS = " + ".join(f"{700 + i}*a^{i}*log(b + {i})" for i in range(2, 16))
LATEX_TERMS = " + ".join(rf"{700 + i} a^{{{i}}} \log(b + {i})" for i in range(2, 16))
THEOREM = f"""
theorem "Wide formulas, a root and a plot"
fix n : integer
fix a, b, r : real
assume n >= 1, a > 0, b > 0
cite wide: r <= sqrt(({TERMS})/n) from "A paper"
cite bracketed: r <= exp({TERMS}) from "The same"
have small: sqrt((a + 1)/(b + 1)) > 0
have slip: 2^n >= n^2
conclude main: n >= 1
"""
PAPER = rf"""
\begin{{proof}}
Suppose that $a > 0$ and $b > 0$. Define
\[ r := \sqrt{{\frac{{{LATEX_TERMS}}}{{n}}}} \]
\[ s := \left( {LATEX_TERMS} \right)^2 \]
Then
\[ \sqrt{{\frac{{a + 1}}{{b + 1}}}} > 0. \]
\end{{proof}}
"""
UNFOLD = "document.querySelectorAll('details').forEach(part => part.open = true)"


def program(name):
    return shutil.which(name) or pytest.fail(f"`{name}` is not installed: .ci/run names its package")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "wide.proof").write_text(THEOREM)
    (folder / "wide.tex").write_text(PAPER)
    commands = {
        "wide theorem": ["check", folder / "wide.proof", "--no-repairs"],
        "wide paper": ["paper", folder / "wide.tex"],
        "theorem": ["check", ROOT / "proofs/gaussian_mean.proof"],
        "paper": ["paper", ROOT / "examples/paper/sgd.tex"],
    }
    for name, command in commands.items():
        assert main([*map(str, command), "--out", str(folder / name)]) in (0, 1)
    return {name: folder / name / "report.html" for name in commands}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    fonts = tmp_path_factory.mktemp("fonts")
    listed = subprocess.run([program("fc-list"), "-f", "%{file}\n"], capture_output=True, text=True, check=True)
    for file in map(Path, listed.stdout.splitlines()):
        if re.fullmatch(r"DejaVu(Sans|Serif)(Mono)?(-Bold)?\.ttf", file.name) and not (fonts / file.name).exists():
            (fonts / file.name).symlink_to(file)
    settings = fonts / "fonts.conf"
    settings.write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{fonts}</cachedir></fontconfig>")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"),
            args=[*QUIET, "--disable-component-update"],
            ignore_default_args=["--hide-scrollbars"],
            env=os.environ | {"FONTCONFIG_FILE": str(settings)},
        )


@pytest.fixture
def opened(browser):
    tabs, requests = [], []

    def open_page(path, width=1000):
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 800}))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(path.as_uri())
        tab.evaluate("document.fonts.ready")
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def root_reaches_the_denominator(tab):
    """Whether the radical has ink to the left of the denominator of the smallest fraction under a root."""
    root = min(tab.locator("msqrt:visible").all(), key=lambda each: each.bounding_box()["width"])
    picture = Image.open(io.BytesIO(root.screenshot())).convert("L")
    radical = root.locator("mfrac").bounding_box()["x"] - root.bounding_box()["x"]
    darkest, _ = picture.crop((0, int(0.8 * picture.height), int(radical) - 1, picture.height)).getextrema()
    return darkest < 160


@pytest.mark.parametrize("name", ["wide theorem", "wide paper"])
def test_a_root_covers_its_whole_fraction_because_of_the_font_in_the_page(pages, opened, tmp_path, name):
    assert root_reaches_the_denominator(opened(pages[name]))
    (tmp_path / "bare.html").write_text(re.sub("@font-face {.*?}", "", pages[name].read_text()))
    assert not root_reaches_the_denominator(opened(tmp_path / "bare.html"))


@pytest.mark.parametrize("name", ["wide theorem", "wide paper", "theorem", "paper"])
def test_on_a_phone_everything_wraps_or_has_a_scroll_bar(pages, opened, name):
    tab = opened(pages[name], width=390)
    tab.evaluate(UNFOLD)
    assert tab.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    bars = tab.evaluate("""[...document.querySelectorAll('main *')]
        .filter(box => getComputedStyle(box).overflowX != 'visible' && box.scrollWidth > box.clientWidth + 1)
        .map(box => box.offsetHeight - box.clientHeight)""")
    assert all(height > 0 for height in bars)
    assert bool(bars) or not name.startswith("wide")


def printed(tab, folder):
    tab.pdf(path=folder / "page.pdf", format="A4")
    return folder / "page.pdf"


@pytest.mark.parametrize("name", ["wide theorem", "wide paper"])
def test_paper_has_the_last_term_of_every_wide_formula(pages, opened, tmp_path, name):
    tab = opened(pages[name])
    text = subprocess.run([program("pdftotext"), printed(tab, tmp_path), "-"], capture_output=True, text=True).stdout
    assert text.count("715") == text.count("702") >= 2
    tab.set_viewport_size({"width": 672, "height": 800})  # that of A4 less the margins
    tab.emulate_media(media="print")
    assert (
        tab.evaluate("Math.max(...[...document.querySelectorAll('math')].map(m => m.getBoundingClientRect().right))")
        <= 672
    )


def test_paper_has_what_is_folded_on_the_screen(pages, opened, tmp_path):
    file = printed(opened(pages["paper"]), tmp_path)
    assert "hypothesis" in subprocess.run([program("pdftotext"), file, "-"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("colour", [(0x25, 0x63, 0xB8), (0xC2, 0x62, 0x0A)], ids=["discs", "squares"])
def test_poppler_draws_each_series_of_dots(pages, opened, tmp_path, colour):
    tab = opened(pages["wide theorem"])
    tab.evaluate("document.querySelectorAll('figcaption, .curve').forEach(other => other.remove())")
    subprocess.run([program("pdftoppm"), "-r", "110", "-png", printed(tab, tmp_path), tmp_path / "page"], check=True)
    counts = [Image.open(file).convert("RGB").getcolors(2**24) for file in tmp_path.glob("page*.png")]
    inked = [
        n for each in counts for n, found in each if max(abs(a - b) for a, b in zip(found, colour, strict=True)) < 8
    ]
    assert sum(inked) > 30


@pytest.mark.parametrize("name", ["theorem", "paper"])
def test_a_lemmas_name_leads_to_its_statement_and_a_link_leads_back(pages, opened, name):
    tab = opened(pages[name])
    tab.evaluate(UNFOLD)
    link = tab.locator(":is(.checks, .finding) a[href^='#lemma-']").first
    link.click()
    assert tab.locator(":target dt").inner_text() == link.inner_text()
    assert tab.locator(":target math").count()
    tab.locator(":target a").first.click()
    assert link.inner_text() in tab.locator(":target").inner_text()


def test_back_returns_to_the_graph(pages, opened):
    tab = opened(pages["theorem"])
    tab.evaluate("document.querySelector('.checks').closest('details').open = false")
    node = tab.locator(".graph a").last
    node.scroll_into_view_if_needed()
    before = node.bounding_box()["y"]
    node.click()
    assert tab.locator(":target").is_visible()
    tab.go_back()
    tab.wait_for_function(
        "y => Math.abs([...document.querySelectorAll('.graph a')].pop().getBoundingClientRect().y - y) < 3", arg=before
    )


def test_a_click_on_a_row_shows_how_it_was_read_and_the_filter_leaves_what_needs_attention(pages, opened):
    tab = opened(pages["paper"])
    row = tab.locator("#displays details:has(.badge.good)").first
    assert not row.get_by_text("Read as").is_visible()
    row.locator("summary").click()
    assert row.get_by_text("Read as").is_visible()
    tab.locator("#attention").check()
    assert not row.is_visible()
    assert tab.locator("#displays summary .badge.bad").is_visible()
