"""The pages of `prove`, and words and colours that depend on a verdict or a setting."""

from browser import Tab

from .expect import LISTED, has_colour, nothing_is_cut, shows
from .pages import Pages


def findings_come_first(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("prove", "proofs.ll"))
    shows(tab, "#totals", "folds: 1 proved, 0 refuted, 0 unknown missed: 1 safe, 1 unsafe, 0 undecided")
    shows(tab, LISTED, "good", "bad 1 unsafe", "unseen 1 safe")
    shows(tab, "dd.proof > b", "unsafe")
    tab.click(LISTED, "good")
    tab.press("n")
    shows(tab, "dd.proof > b", "unsafe")
    tab.click("button[value=unsafe]")
    shows(tab, LISTED, "bad 1 unsafe")


def open_questions_come_first(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("prove", "open.ll", "--no-sign-check"))
    shows(tab, "dd.proof > b", "unknown")
    has_colour(tab, ".verdict", "amber")
    tab.click(LISTED, "good")
    shows(tab, "dd.proof > b", "proved")
    tab.press("n")
    shows(tab, "dd.proof > b", "unknown")
    tab.click("button[value=unproved]")
    shows(tab, LISTED, "vacuous 2 unknown")


def words_and_colours_follow_the_verdict(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("prove", "proofs.ll", "--no-sign-check"))
    shows(tab, "dd.proof > b", "refuted")
    shows(tab, "dd.rule", "…this fold is wrong code.")
    has_colour(tab, ".verdict", "red")
    tab.click(LISTED, "unseen")
    shows(tab, "dd.proof > b", "proved")
    shows(tab, "dd.rule", "…--no-sign-check…this fold is right all the same.")
    has_colour(tab, ".verdict", "green")

    tab.open(pages.url("compare", "loop.ll", "--after=--precision=best"))
    shows(tab, "dd.lost.prose", "…so it records nothing.", "…This setting looks round the loop…")


def values_stay_beside_their_nodes(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("prove", "proofs.ll"))
    shows(tab, ".run tbody:last-child tr", "…CopyFromReg…(0x…)", "…= add…(0x…)")
    for width in (1024, 761, 390):
        tab.resize(width, 657)
        boxes = tab.each(".run .value", "[it.previousSibling, it].map((cell) => cell.getBoundingClientRect())")
        assert boxes and all(node["top"] == value["top"] and node["right"] <= value["left"] + 1 for node, value in boxes), f"at {width}: {boxes}"
        nothing_is_cut(tab)


WALKS = (findings_come_first, open_questions_come_first, words_and_colours_follow_the_verdict, values_stay_beside_their_nodes)
