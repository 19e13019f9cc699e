"""Links and the history, on the page that made them and on one that is made again."""

from browser import Tab

from .expect import CHOSEN_ROW, FILTER, LISTED, gives, is_in_sight, shows, shows_no
from .pages import MIXED, ROOT, Pages

MIXED_NAME = "ns::mixed(int, int)"
# The third piece of the wide store. Its text is fixed, since users keep such links.
STORED_LINK = "#show=missed&file=corpus/mixed.ll&function=_ZN2ns5mixedEii&access=4.8.1isw0fr"


def a_link_restores_the_choice(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "batch"))
    tab.click("button[value=gained]")
    tab.click(LISTED, "script")
    tab.click("#accesses tbody tr", "offset:28")

    def shows_the_choice() -> None:
        shows(tab, "#name", "@</script><img src=x>")
        shows(tab, ".verdict.folded", "mubuf offset:28 …")
        shows(tab, FILTER, "gained 3")
        shows_no(tab, "#message")

    tab.reload()
    shows_the_choice()
    tab.click("button[value=all]")
    tab.click(LISTED, "demoted")
    shows(tab, "#name", "@demoted")
    tab.back()
    shows(tab, "#name", "@</script><img src=x>")
    tab.back()
    shows_the_choice()


def each_row_has_a_link_of_its_own(tab: Tab, pages: Pages) -> None:
    # These processors cut and order the accesses of one line differently.
    tab.open(pages.url("compare", str(ROOT / "corpus/functions/stack.ll"), "--before=-mcpu=tahiti", "--after=-mcpu=gfx1100"))
    leads_back = "views.flatMap((view) => view.rows.map((row) => readLink(linkTo({ view, row })).row === row))"
    gives(tab, f"[...new Set({leads_back})]", [True])


def a_link_holds_under_other_settings(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("dump", "corpus/mixed.ll"))
    tab.click("button[value=missed]")
    tab.press("n", "n")
    shows(tab, CHOSEN_ROW, "3")
    gives(tab, "location.hash", STORED_LINK)

    tab.open(pages.url("dump", "corpus/mixed.ll", "--space=private") + STORED_LINK)
    shows(tab, CHOSEN_ROW, "2")
    shows_no(tab, "#message")

    # With its fix the access is no longer missed, but one of `@other` is.
    shows(tab, "dd.fix", "--with nuw folds all 4…", "…")
    tab.open(pages.url("dump", "corpus/mixed.ll", "--with=nuw") + STORED_LINK)
    shows(tab, ".verdict", "mubuf offset:24 · nuw…")
    shows(tab, "#message", "The link's filter, “missed”, is off…")

    # This processor stores the four pieces at once.
    tab.open(pages.url("dump", "corpus/mixed.ll", "-mcpu=gfx1100") + STORED_LINK.replace("show=missed&", ""))
    shows(tab, "#accesses [aria-selected=true] .side", "private store 16 bytes…")
    shows_no(tab, "#message")


def a_link_says_what_it_cannot_find(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("dump", "corpus/mixed.ll", "--space=global") + STORED_LINK)
    shows(tab, "#message", "This page has no such access in @_ZN2ns5mixedEii…")
    shows_no(tab, ".verdict")

    # An edit moves the store down, and puts another on its line.
    edited = MIXED.replace("  store volatile <4", "  store volatile <4 x i32> poison, ptr addrspace(5) %p\n  store volatile <4")
    tab.open(pages.url("dump", "-", stdin=edited) + STORED_LINK)
    shows(tab, "#source", "IR line 5: store volatile <4 x i32> zeroinitializer…")
    shows(tab, "#message", "The link names the file corpus/mixed.ll…that instruction is at IR line 5.")

    url = pages.url("compare", "batch")
    for link, message in (("gone", "This page has no function @gone…"), ("variadic_3", "…which was skipped: batch/tail.ll @variadic_3: …")):
        tab.open(f"{url}#function={link}")
        shows(tab, "#message", message)
        shows_no(tab, "#function")

    tab.resize(390, 500)
    tab.open(f"{url}#find=long&function=demoted&access=3")
    shows(tab, "#name", "@demoted")
    shows(tab, CHOSEN_ROW, "3")
    shows(tab, "#message", "The link names only row 3…The link's search, “long”, is cleared…")
    is_in_sight(tab, "#message")


def a_link_takes_other_spellings(tab: Tab, pages: Pages) -> None:
    url = pages.url("compare", "./corpus")
    for name in ("_ZN2ns5mixedEii", "@_ZN2ns5mixedEii", '@"_ZN2ns5mixedEii"', "ns::mixed", "ns::mixed(int,int)"):
        tab.open(f"{url}#file=corpus/twin.ll&function={name}")
        shows(tab, "#title :is(h2, #file)", MIXED_NAME, "./corpus/twin.ll…")
        shows_no(tab, "#message")
    tab.open(f"{url}#file=/elsewhere/corpus/twin.ll&function=ns::mixed")
    shows(tab, "#file", "./corpus/twin.ll…")
    shows(tab, "#message", "…This is the nearest match.")
    tab.open(f"{url}#function=ns::mixed")
    shows(tab, "#message", "The link fits 2 entries of the list. This is the first.")


def back_undoes_one_search(tab: Tab, pages: Pages) -> None:
    tab.open(pages.url("compare", "corpus") + STORED_LINK + "&find=mixed")
    tab.press("/", *"other", "Enter", "/", *"twin other")
    shows(tab, "#title :is(h2, #file)", "@other", "corpus/twin.ll")
    tab.back()
    shows(tab, "#title :is(h2, #file)", "@other", "corpus/mixed.ll")
    tab.back()
    shows(tab, "#name", MIXED_NAME)
    shows(tab, CHOSEN_ROW, "3")
    gives(tab, "document.getElementById('find').value", "mixed")


WALKS = (a_link_restores_the_choice, each_row_has_a_link_of_its_own, a_link_holds_under_other_settings, a_link_says_what_it_cannot_find,
         a_link_takes_other_spellings, back_undoes_one_search)
