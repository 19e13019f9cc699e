"""A survey's chart, and the examples that it leads to."""

from browser import Tab

from .expect import nothing_is_cut, shows, shows_no
from .pages import Pages


def bars_are_in_proportion(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("survey", "costs.ll", "-mcpu=gfx942"))
    for width in (1366, 960, 860, 761, 390):
        tab.resize(width, 657)
        for unit in ("instructions", "accesses"):
            bars = tab.each(f".measure:has(.{unit})", "[parseInt(it.innerText), it.querySelector('.bar').offsetWidth]")
            most, longest = max(bars)
            assert longest > 150 and all(abs(length - longest * number / most) < 2 for number, length in bars), f"at {width} pixels: {bars}"
        nothing_is_cut(tab)


def a_bar_leads_to_its_example(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("survey", "costs.ll", "-mcpu=gfx942"))
    tab.click("a.rank", "--with constant-split")
    shows(tab, ".verdict", "…offset:0…", "…· --with constant-split")
    shows_no(tab, "#message")
    tab.back()
    shows(tab, "#ranking h2:first-child", "What addresses cost")
    tab.click("a.rank", "offset-may-wrap")
    shows(tab, "#file", "cost: offset-may-wrap · costs.ll")
    shows(tab, "dd.edit", "narrow-offset…", "widen-index…")


def a_miss_has_plain_headings_and_its_line_of_ir(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("survey", "loop.ll"))
    tab.click("a.rank", "loop-phi")
    shows(tab, "#file", "still missed: loop-phi · loop.ll")
    shows(tab, "#pictures h3", "before…fiji", "after…fiji --with all")
    shows(tab, "#source", "IR line 9: store volatile…at ring.cl:41:9")
    shows(tab, "section:first-child dd.lost", "IR line 5: %at = phi i32…", "at ring.cl:40:3", "It reads a loop phi.…")


WALKS = (bars_are_in_proportion, a_bar_leads_to_its_example, a_miss_has_plain_headings_and_its_line_of_ir)
