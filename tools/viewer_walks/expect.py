"""What the walks assert. A page may take a moment to respond, so each assertion waits for it."""

import json
import re

from browser import Tab, settled

CHOSEN_FUNCTION = "#functions [aria-selected=true] .name"
CHOSEN_ROW = "#accesses [aria-selected=true] td:first-child"
LISTED = "#functions .name"
FILTER = "button[aria-pressed=true]"


def shows(tab: Tab, selector: str, *texts: str) -> None:
    """The displayed elements that the selector matches have just these texts. `…` stands for any text."""

    def fits(text: str, found: str) -> bool:
        return bool(re.fullmatch(".*".join(map(re.escape, text.split("…"))), " ".join(found.split())))

    def is_right(found: list[str]) -> bool:
        return len(found) == len(texts) and all(map(fits, texts, found))

    found = settled(lambda: tab.each(selector), is_right)
    assert is_right(found), f"`{selector}` shows {found}, and not {list(texts)}"


def shows_no(tab: Tab, selector: str) -> None:
    shows(tab, selector)


def gives(tab: Tab, expression: str, wanted: object) -> None:
    found = settled(lambda: tab.value(expression), lambda value: value == wanted)
    assert found == wanted, f"`{expression}` gives {found!r}, and not {wanted!r}"


def is_in_sight(tab: Tab, selector: str, wanted: bool = True) -> None:
    """Whether the middle of the first such element can be seen, and is neither scrolled away nor covered."""
    seen = "(it, box = it.getBoundingClientRect()) => it.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))"
    gives(tab, f"({seen})(document.querySelector({json.dumps(selector)}))", wanted)


def has_colour(tab: Tab, selector: str, colour: str) -> None:
    """`colour` is one that the page's style names, such as "green"."""
    wanted = tab.value(f"getComputedStyle(document.documentElement).getPropertyValue('--{colour}')").strip()
    gives(tab, f"getComputedStyle(document.querySelector({json.dumps(selector)})).color", f"rgb{tuple(bytes.fromhex(wanted[1:]))}")


def nothing_is_cut(tab: Tab) -> None:
    cut = tab.each("html, .list, #detail, #ranking, .card", "it.scrollWidth > it.clientWidth && (it.id || it.className || it.tagName)")
    assert not any(cut), f"at {tab.value('innerWidth')} pixels these are too narrow for their content: {[it for it in cut if it]}"
