"""The page as its user meets it, in Chromium."""

import json
import re
import time
from urllib.parse import quote

import pytest
from support import cli

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=alert(1)>&\t$data"

PROGRAM = f"""
    .globl main
main:
    mv t2, ra
    li s0, PASSES
loop:
    sw s0, -4(sp)
    lw t0, -4(sp)
    mul t1, t0, t0 /* {HOSTILE} é */
    call work
    jal 2f
    addi s0, s0, -1
    bnez s0, loop
    li a0, 0
    jr t2
work:
    div a1, t1, s0
    div a2, a1, s0
    ret
"{HOSTILE}":
2:
    ret
"""


def written(folder, passes, *options):
    """The page, and the same trace as JSON. The source has a byte-order mark and CRLF."""
    source, path = folder / "mÿ &amp; prog.S", folder / "page.html"
    text = PROGRAM.replace("PASSES", str(passes))
    source.write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = cli("trace", source, "--cc", "zig", "--html", path, "--json", *options)
    assert result.returncode == 0, result.stderr
    return path, json.loads(result.stdout)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return written(tmp_path_factory.mktemp("page"), 20)[0]


def selected(page):
    return page.inner_text("#details p >> nth=0").split(maxsplit=1)[1]


def place(page):
    parts = ("#summary", "#details", "#moment", "#registers", ".row[aria-selected=true]")
    return [*map(page.inner_text, parts), *map(page.input_value, ("#function", "#from", "#search"))]


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)


def test_it_opens_at_main_with_its_labels_and_callees(visit, short, tmp_path):
    page = visit(short)
    assert selected(page) == "addi t2, ra, 0"
    _, call = written(tmp_path, 20, "--function", "main")
    retired = sum(not row["flushed"] for row in call["rows"])
    cycles = sum(call["spent_on"].values())
    assert retired > 200
    assert page.inner_text("#summary").startswith(f"{retired} instructions in {cycles:,} cycles.")


def test_stepping_through_a_load_and_its_use(visit, short):
    page = visit(short)
    page.click("#row-on", click_count=4)
    assert selected(page) == "mul t1, t0, t0"
    assert "Waited 1 cycle: load result of lw t0, -4(sp)" in page.inner_text("#details")
    assert "lw t0" in page.inner_text(".cause")
    assert page.inner_text("#source .current").endswith(f"mul t1, t0, t0 /* {HOSTILE} é */")
    assert page.text_content('.lit[data-slot="1"]') == "t0"
    assert "t0=0x14" in page.text_content('[data-place="1"]')

    press(page, "ArrowLeft")
    assert page.inner_text("#moment").endswith("stalled")
    striped = page.locator("[aria-selected=true] .stall").get_attribute("data-cycle")
    assert striped == page.input_value("#cycle")
    assert page.text_content('.waiting[data-slot="0"]') == "t0"
    assert "mul t1" in page.text_content('[data-place="X"]')
    assert "t0 not ready" in page.text_content('[data-place="0"]')

    page.click("#cycle-on", click_count=3)
    assert page.inner_text('[title="x5"] .stale') != "00000014"
    press(page, "ArrowRight")
    assert page.inner_text('.written[title="x5"] span') == "00000014"
    page.select_option("#base", "decimal")
    assert page.inner_text('[title="x5"] span') == "20"


def test_a_link_a_reload_and_back_return_to_the_same_place(visit, short):
    page = visit(short)
    opening = place(page)
    page.select_option("#function", "work")
    page.fill("#from", "500")
    filtered = place(page)
    page.click(".row:has-text('div a2') >> nth=1 >> .label")
    clicked = place(page)
    page.mouse.move(0, 0)
    press(page, "ArrowDown", 25)  # more than the address takes at once
    page.wait_for_function("() => unwritten === null")
    stepped = place(page)
    assert len({str(each) for each in (opening, filtered, clicked, stepped)}) == 4
    assert place(visit(short, f"#{page.url.partition('#')[2]}")) == stepped
    page.reload()
    assert place(page) == stepped
    page.click("#reset")
    assert place(page) == opening
    for earlier in (stepped, clicked, filtered):
        page.go_back()
        assert place(page) == earlier
    page.go_forward()
    assert place(page) == clicked


def test_search_and_an_empty_filter(visit, short):
    page = visit(short)
    press(page, "/")
    page.keyboard.type("DIV A2")
    assert (selected(page), page.inner_text("#matches")) == ("div a2, a1, s0", "1 of 21")
    press(page, "Shift+Enter")
    assert page.inner_text("#matches") == "21 of 21"  # the last is flushed
    press(page, "Enter", 2)
    assert page.inner_text("#matches") == "2 of 21"
    for text, found in (("t1=0x190", "2"), ("load result", "20"), (".*", "no match")):
        page.fill("#search", text)
        assert page.inner_text("#matches").split(" of ")[-1] == found
    page.fill("#to", "1")
    page.click("#cycle-on")
    page.click("#row-on")
    assert page.inner_text("#summary").startswith("No instruction matches")
    page.click("#reset")
    assert selected(page) == "addi t2, ra, 0"


def test_names_and_the_address_stay_text(visit, short):
    page = visit(short, f"#function={quote(HOSTILE)}&search={quote(HOSTILE)}&row=-1&cycle=1e9&%")
    assert page.inner_text("h1").startswith("mÿ &amp; prog.S")
    assert page.input_value("#function") == page.input_value("#search") == HOSTILE
    assert page.inner_text("#summary").startswith("20 instructions")
    page.goto(f"{short.as_uri()}#function=lost&theme={quote(HOSTILE)}&row=99999&cycle=0")
    assert page.input_value("#function") == "main"
    assert page.locator("img").count() == 0


def test_a_step_leaps_the_gap_between_calls(visit, short):
    page = visit(short, f"#function={quote(HOSTILE)}")
    assert re.search(r"after \d\d left out", page.inner_text(".after-gap .ruler >> nth=0"))
    first = int(page.input_value("#cycle"))
    press(page, "ArrowRight", 6)
    assert int(page.input_value("#cycle")) > first + 60


# The text of each cell or note that is cut off or out of sight, at several places in the trace.
_HIDDEN = """() => [0, 0.3, 0.6, 1].flatMap(part => {
    view.scrollTop = part * view.scrollHeight;
    drawDiagram(now);
    const parts = [...view.querySelectorAll(".cell, .note")];
    return parts.length < 20 ? ["too few"] : parts.filter(each => {
        const {left, right, width} = each.getBoundingClientRect();
        const isCut = each.matches(".note") && each.scrollWidth > each.clientWidth;
        return left < 0 || right > view.clientWidth || width < 8 || isCut;
    }).map(each => each.outerHTML);
})"""


@pytest.mark.parametrize(
    "size",  # the first is a 1280 by 720 projector at 200% zoom
    [
        (640, 360),
        *(pytest.param(x, marks=pytest.mark.thorough) for x in [(1024, 768), (1920, 1080)]),
    ],
)
def test_every_cell_and_note_is_on_the_screen(visit, short, size):
    page = visit(short, size=size)
    for function in ("", "work", HOSTILE):
        page.select_option("#function", function)
        assert page.evaluate(_HIDDEN) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


# The least contrast between some text and its background, as WCAG defines it.
_CONTRAST = """() => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce((sum, part, n) =>
        sum + [0.2126, 0.7152, 0.0722][n] * ((part / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    const behind = each => {
        const colour = getComputedStyle(each).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(each.parentElement) : colour;
    };
    const ratios = [...document.querySelectorAll(".row *, .ruler *, p, #source *, #registers b")]
        .map(each => light(getComputedStyle(each).color) / light(behind(each)));
    return [light(behind(document.body)), Math.min(...ratios.map(x => Math.max(x, 1 / x)))];
}"""


def test_both_themes_can_be_read(visit, short):
    page = visit(short, "#search=div", color_scheme="dark")
    dark, contrast = page.evaluate(_CONTRAST)
    assert dark < 0.1 and contrast >= 4.5
    page.select_option("#theme", "light")
    light, contrast = page.evaluate(_CONTRAST)
    assert light > 0.9 and contrast >= 4.5


@pytest.mark.parametrize(
    ("preset", "last"),
    [("pqvalue", 19_999), pytest.param("max", 199_999, marks=pytest.mark.thorough)],
)
def test_a_long_trace_is_drawn_only_where_it_is_seen(visit, tmp_path, preset, last):
    path, trace = written(tmp_path, 4000, "--config", preset, "--cycles", f"0:{last}")
    page = visit(path)
    press(page, "End")
    assert selected(page) == trace["rows"][-1]["instruction"]
    assert page.locator(".row[aria-selected=true]").bounding_box()["y"] < 720
    assert page.evaluate(_HIDDEN) == []
    assert page.locator("body *").count() < 2000
    began = time.monotonic()
    press(page, "ArrowLeft", 20)
    assert time.monotonic() - began < 10
