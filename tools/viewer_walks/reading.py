"""Finding an access and reading it: the lists, the search, the keys and the window."""

import json

from browser import Tab

from .expect import CHOSEN_FUNCTION, CHOSEN_ROW, LISTED, gives, is_in_sight, nothing_is_cut, shows, shows_no
from .pages import LONG_NAME, Pages


def the_first_screen(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch", "-O1"))
    shows(tab, "#sides p",
          "before LLVM 22, fiji, no IR passes run -O1 --sret opaque 1 of 1173 accesses folded, 1164 address instructions",
          "after LLVM 22, fiji, no IR passes run -O1 --sret live-out 1088 of 1173 accesses folded, 77 address instructions")
    shows(tab, "#left-out p:first-child", "error: batch/broken.ll:1…")
    shows(tab, "#file", "batch/sample.ll")
    shows(tab, ".verdict", "mubuf offset:0 · base-may-be-negative", "mubuf offset:4 · base-non-negative")
    shows(tab, ".card.loses.asked", "…= CopyFromReg…")
    shows(tab, "dd.fix", "--sret live-out folds all 32", "--sret target-hook folds all 32")
    shows(tab, "#accesses [aria-selected=true] mark", "offset:0", "offset:4")


def filters_and_the_search(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch"))
    shows(tab, "#filters button", "all 8", "changed 3", "gained 3", "lost 0", "missed 1", "costly 2", "doubtful 1")
    tab.press("/", *"@explicit ")
    shows(tab, LISTED, "explicit")
    tab.press("?")
    shows(tab, "#message", "No function matches the filter.…")
    tab.press("Enter", "/", "Backspace")
    shows(tab, "button[value=all]", "all 8")
    shows(tab, CHOSEN_FUNCTION, "explicit")

    tab.open(pages.url("compare", "batch", "--before=--sret=live-out", "--after=--sret=opaque"))
    shows(tab, "button:is([value=gained], [value=lost])", "gained 0", "lost 3")


def doubtful_functions_among_the_unchanged(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch", "--changed"))
    shows(tab, "button:is([value=all], [value=changed], [value=doubtful])", "all 4", "changed 3", "doubtful 1")
    tab.click("button[value=doubtful]")
    shows(tab, LISTED, "noted note")
    shows(tab, "#notes", "…an atomic operation on private memory is left out…")
    tab.click("button[value=missed]")
    shows(tab, "#message", "…not listed: 5 functions with no change…")


def the_keyboard(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch"))
    tab.press("Down")
    shows(tab, "#name", "@explicit")
    tab.press("n")
    shows(tab, "#name", "@long")
    tab.press("p")
    shows(tab, "#name", "@demoted")
    shows(tab, CHOSEN_ROW, "32")
    tab.press("/", *"@long", "Enter", "Right", "End")
    shows(tab, CHOSEN_ROW, "1099")
    is_in_sight(tab, CHOSEN_ROW)
    assert len(tab.each("#accesses tr")) < 300, "a long list is made in parts"


def the_next_access_starts_at_its_verdict(tab: Tab, pages: Pages) -> None:
    for width in (1366, 390):
        tab.resize(width, 657)
        tab.open(pages.url("compare", "batch"))
        tab.press("Right", "Right", "End")
        is_in_sight(tab, "#legend > :last-child")
        is_in_sight(tab, ".verdict", wanted=False)
        tab.press("n")
        shows(tab, CHOSEN_ROW, "2")
        is_in_sight(tab, ".verdict")


def errors_and_skipped_input(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch/sample.ll", "batch/tail.ll"))
    tab.click("#left-out summary")
    tab.press("Down", "Down")
    gives(tab, "document.getElementById('left-out').scrollTop > 0", True)
    shows(tab, CHOSEN_FUNCTION, "demoted")

    tab.click("#left-out summary")
    shows_no(tab, "#left-out p")
    tab.press("/", *"variadic_27")
    shows(tab, "#left-out p", "skipped: batch/tail.ll @variadic_27: …")
    shows(tab, "#message", "…the search finds 1 line of errors and skipped input…")


def costs_and_edits(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("dump", "costs.ll", "-mcpu=gfx942"))
    shows(tab, "#sides p", "…14 address instructions")
    tab.click("button[value=costly]")
    shows(tab, "button[value=costly]", "costly 10")
    tab.click(LISTED, "wrapping")
    shows(tab, "[aria-selected=true] .costly", "2", "2")
    shows(tab, "dd.cost", "1 instruction…(offset-may-wrap)", "1 instruction…(lost-scalar-base)")
    shows(tab, "dd.edit", "narrow-offset…", "widen-index…%p[(size_t)INDEX + 1] in place of…Only if the narrow sums never wrap.")

    tab.click("button[value=all]")
    tab.click(LISTED, "stepped")
    tab.click("#accesses td.quiet[title]")
    shows_no(tab, "dd.edit")
    tab.click("#costs a", "narrow-offset of %rows")
    shows(tab, "dd.edit", "narrow-offset…Step that offset in the loop…")


def odd_names(tab: Tab, pages: Pages) -> None:
    url = pages.url("compare", "batch")
    tab.open(f"{url}#find=IMG")
    shows(tab, "#source", "…; <img src=z>")
    shows(tab, "section:first-child .card:first-child .place", "in block <img src=y>…")
    gives(tab, "document.images.length", 0)
    tab.open(f"{url}#function=<img src=w>")
    shows(tab, "#message", "This page has no function @<img src=w>…")
    tab.open(f"{url}#find=a_kernel")
    shows(tab, LISTED, "…left…", "…right…")
    assert len(tab.each(LISTED)[0]) < 60, "a long name is shortened"
    shows(tab, "#name", "@" + LONG_NAME.format("left"))


def windows_and_themes(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch"))
    for width, rows in ((1366, 1), (960, 2), (761, 2), (390, 2)):
        tab.resize(width, 657)
        tops = tab.each("#pictures section", "it.offsetTop")
        assert len(set(tops)) == rows, f"at {width} pixels the sides start at {tops}"
        nothing_is_cut(tab)

    # A frame's page takes the colour scheme of the frame for the reader's preference.
    tab.open("about:blank")
    page = json.dumps(pages.path("compare", "batch/sample.ll").read_text())
    tab.value(f"void document.body.append(Object.assign(document.createElement('iframe'), {{ srcdoc: {page} }}))")
    for scheme, paper in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(17, 22, 29)")):
        tab.value(f"document.querySelector('iframe').style.colorScheme = '{scheme}'")
        gives(tab, "frames[0].document.body && frames[0].getComputedStyle(frames[0].document.body).backgroundColor", paper)


WALKS = (the_first_screen, filters_and_the_search, doubtful_functions_among_the_unchanged, the_keyboard, the_next_access_starts_at_its_verdict,
         errors_and_skipped_input, costs_and_edits, odd_names, windows_and_themes)
