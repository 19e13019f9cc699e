#!/usr/bin/env python3
"""Uses the viewer in headless Chromium, as a reviewer does. It needs Playwright, and z3 for the proofs.

    tools/drive_viewer.py [--time PATH...]

`--time` also reports the size of the page for those inputs, in every space, and how long it takes to open.
BITDAG names the command, and CHROMIUM the browser.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
BITDAG = Path(os.environ.get("BITDAG", ROOT / "target/release/bitdag")).resolve()
LONG_NAME = "a_kernel_whose_name_goes_on_" * 3 + "{}_" + "and_on_" * 12
ODD_INPUT = """
define [1100 x i32] @long() {
  ret [1100 x i32] zeroinitializer
}
define <33 x i32> @"</script><img src=x>"(<33 x i32> %v) {
"<img src=y>":
  ret <33 x i32> %v ; <img src=z>
}
define void @noted(ptr addrspace(5) %p) {
  %old = atomicrmw add ptr addrspace(5) %p, i32 1 monotonic
  ret void
}
""" + "".join(f"define void @{LONG_NAME.format(part)}(ptr addrspace(5) %p) {{\nstore i8 0, ptr addrspace(5) %p\nret void\n}}\n"
              for part in ("left", "right"))


class Pages:
    """Has bitdag write pages about a folder of inputs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        shutil.copy(ROOT / "tests/cli/fixtures/sample.ll", folder)
        (folder / "tail.ll").write_text(ODD_INPUT)
        (folder / "broken.ll").write_text("define void @f( {")

    def url(self, *args: str) -> str:
        path = self.folder / "page.html"
        with path.open("w") as out:
            subprocess.run([BITDAG, *args, "-mcpu=fiji", "--no-passes", "--llvm=22", "--format", "html"],
                           cwd=self.folder, stdout=out, stderr=subprocess.DEVNULL, check=False)
        return path.as_uri()


def chosen(page: Page, pane: str) -> Locator:
    return page.locator(f"#{pane} [aria-selected=true] td").first


def listed(page: Page) -> Locator:
    return page.locator("#functions .name")


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def the_first_screen(page: Page, pages: Pages) -> None:
    page.goto(pages.url("compare", ".", "-O1"))
    expect(page.locator("#sides p")).to_have_text(["beforeLLVM 22, fiji, no IR passes run-O1 --sret opaque1 of 1173 accesses folded",
                                                   "afterLLVM 22, fiji, no IR passes run-O1 --sret live-out1088 of 1173 accesses folded"])
    expect(page.locator("#left-out p").first).to_contain_text("broken.ll:1")
    expect(page.locator("#file")).to_have_text("./sample.ll")
    expect(page.locator(".verdict")).to_have_text(["mubuf offset:0 · base-may-be-negative", "mubuf offset:4 · base-non-negative"])
    expect(page.locator(".card.loses.asked")).to_contain_text("= CopyFromReg")
    expect(page.locator("dd.fix").first).to_have_text("--sret live-out folds all 32")
    expect(page.locator("#accesses [aria-selected=true] mark")).to_have_text(["offset:0", "offset:4"])


def filters(page: Page, pages: Pages) -> None:
    page.goto(pages.url("compare", "."))
    expect(page.locator("#filters button")).to_have_text(["all 8", "changed 3", "gained 3", "lost 0", "missed 1", "doubtful 1"])
    page.click("button[value=doubtful]")
    expect(listed(page)).to_have_text(["noted note"])
    expect(page.locator("#notes")).to_contain_text("an atomic operation on private memory is left out")
    page.click("button[value=all]")
    page.fill("#find", "@explicit ")
    expect(listed(page)).to_have_text(["explicit"])
    page.fill("#find", "no such name")
    expect(page.locator("#message")).to_have_text("No function matches the filter.")
    page.fill("#find", "")
    expect(listed(page)).to_have_count(8)
    expect(chosen(page, "functions")).to_have_text("explicit")

    page.goto(pages.url("compare", ".", "--before=--sret=live-out", "--after=--sret=opaque", "--changed"))
    expect(page.locator("#filters button")).to_contain_text(["all 3", "gained 0", "lost 3"])


def links(page: Page, pages: Pages) -> None:
    url = pages.url("compare", ".")
    page.goto(url)
    page.click("button[value=gained]")
    listed(page).nth(2).click()
    page.locator("#accesses tbody tr").nth(6).click()
    link = page.url

    def shows_the_link() -> None:
        expect(page.locator("#name")).to_have_text("@</script><img src=x>")
        expect(page.locator(".verdict.folded")).to_contain_text("offset:28 ")
        expect(page.locator("button[aria-pressed=true]")).to_contain_text("gained")

    page.reload()
    shows_the_link()
    page.click("button[value=all]")
    listed(page).first.click()
    expect(page.locator("#name")).to_have_text("@demoted")
    page.go_back()
    page.go_back()
    shows_the_link()
    page.goto("about:blank")
    page.goto(link)
    shows_the_link()
    page.goto(f"{url}#function=gone")
    expect(page.locator("#message")).to_have_text("This page has no function @gone, which the link names.")


def the_keyboard(page: Page, pages: Pages) -> None:
    page.goto(pages.url("compare", "."))
    press(page, "ArrowDown")
    expect(page.locator("#name")).to_have_text("@explicit")
    press(page, "n")
    expect(page.locator("#name")).to_have_text("@long")
    press(page, "p")
    expect(page.locator("#name")).to_have_text("@demoted")
    expect(chosen(page, "accesses")).to_have_text("32")
    press(page, "/", *"long", "Enter", "ArrowRight", "End")
    expect(page.locator("#accesses [aria-selected=true]")).to_be_in_viewport()
    expect(chosen(page, "accesses")).to_have_text("1099")
    assert page.locator("#accesses tr").count() < 300, "a long list is made in parts"
    press(page, "Home", "ArrowDown", "ArrowRight")
    expect(page.locator("#legend")).not_to_be_in_viewport()
    press(page, "End")
    expect(page.locator("#legend")).to_be_in_viewport()


def odd_names(page: Page, pages: Pages) -> None:
    page.goto(pages.url("compare", "."))
    page.fill("#find", "IMG")
    expect(page.locator("#source")).to_contain_text("; <img src=z>")
    expect(page.locator(".place").first).to_contain_text("in block <img src=y>")
    expect(page.locator("img")).to_have_count(0)
    page.fill("#find", "a_kernel")
    expect(listed(page)).to_contain_text(["left", "right"])
    assert len(listed(page).first.inner_text()) < 60, "a long name is shortened"
    expect(page.locator("#name")).to_have_text("@" + LONG_NAME.format("left"))


def windows_and_themes(page: Page, pages: Pages) -> None:
    page.goto(pages.url("compare", "."))
    for width, rows in ((1366, 1), (960, 2), (390, 2)):
        page.set_viewport_size({"width": width, "height": 657})
        tops = page.locator("#pictures section").evaluate_all("all => all.map(it => it.offsetTop)")
        assert len(set(tops)) == rows, f"at {width} pixels the sides start at {tops}"
        cut = page.locator("html, .list, #detail, .card").evaluate_all("all => all.filter(it => it.scrollWidth > it.clientWidth).length")
        assert cut == 0, f"at {width} pixels {cut} boxes are cut"
        expect(page.locator(".card code").first).to_have_css("font-size", "12px")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 22, 29)")


def a_survey(page: Page, pages: Pages) -> None:
    page.goto(pages.url("survey", "sample.ll", "--sret", "opaque"))
    widths = page.locator(".bar").evaluate_all("all => all.map(it => it.offsetWidth)")
    assert widths[0] == max(widths) > 100 and min(widths) == 0, f"the bars are {widths} wide"
    page.locator("a.rank", has_text="--with nuw").click()
    expect(page.locator(".verdict").last).to_have_text("mubuf offset:4 · nuw · --with nuw")
    page.go_back()
    expect(page.locator("#ranking")).to_be_visible()


def proofs(page: Page, pages: Pages) -> None:
    page.goto(pages.url("prove", "sample.ll", "--no-sign-check"))
    expect(page.locator("#totals")).to_contain_text("33 proved, 1 refuted")
    expect(page.locator("#name")).to_have_text("@unknown_sign")
    expect(page.locator("dd.proof pre")).to_contain_text("dropped-access at line 16")


WALKS = (the_first_screen, filters, links, the_keyboard, odd_names, windows_and_themes, a_survey, proofs)


def walk(browser: Browser, pages: Pages, steps: Callable[[Page, Pages], None]) -> None:
    with browser.new_page(viewport={"width": 1366, "height": 657}, offline=True) as page:
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(error.message))
        steps(page, pages)
        assert not errors, errors
    print(f"viewer: {steps.__name__.replace('_', ' ')}: passed")


def measure(browser: Browser, pages: Pages, inputs: list[Path]) -> None:
    url = pages.url("compare", *(str(path.resolve()) for path in inputs))
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_selector(".card")
        seconds = time.perf_counter() - start
        functions = page.inner_text("button[value=all] b")
    megabytes = (pages.folder / "page.html").stat().st_size / 1e6
    print(f"viewer: a page of {functions} functions has {megabytes:.1f} MB, and opens in {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", nargs="+", type=Path, metavar="PATH")
    inputs = parser.parse_args().time
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium")) or sys.exit("viewer: install chromium, or set CHROMIUM")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser, pages = playwright.chromium.launch(executable_path=chromium), Pages(Path(folder))
        for steps in WALKS:
            walk(browser, pages, steps)
        if inputs:
            measure(browser, pages, inputs)


if __name__ == "__main__":
    main()
