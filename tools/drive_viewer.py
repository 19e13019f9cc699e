#!/usr/bin/env python3
"""Uses the viewer in headless Chromium and Firefox, as a reviewer does.

    tools/drive_viewer.py [--browser NAME] [--time PATH...]

It needs Debian's chromium, chromium-driver, firefox-esr and z3, and Python's websockets. BITDAG names the command.
`--time` also reports the size of the page for those inputs, in every space, and how long it takes to open.
"""

import argparse
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from browser import BROWSERS, Tab, launched
from viewer_walks import WALKS
from viewer_walks.pages import Pages


def passes(walk: Callable[[Tab, Pages], None], tab: Tab, pages: Pages) -> bool:
    tab.resize(1366, 657)
    tab.script_errors.clear()
    try:
        walk(tab, pages)
        assert not tab.script_errors, "the page's script failed"
    except (AssertionError, RuntimeError):
        print(traceback.format_exc(), *tab.script_errors, sep="\n")
        return False
    return True


def opening_time(tab: Tab, pages: Pages, inputs: list[Path]) -> str:
    page = pages.path("compare", *(str(path.resolve()) for path in inputs))
    start = time.perf_counter()
    tab.open(page.as_uri())
    [functions] = tab.each("button[value=all] b")
    return f"a page of {functions} functions has {page.stat().st_size / 1e6:.1f} MB, and opens in {time.perf_counter() - start:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browser", choices=BROWSERS)
    parser.add_argument("--time", nargs="+", type=Path, metavar="PATH")
    args = parser.parse_args()
    has_failed = False
    with tempfile.TemporaryDirectory() as folder:
        pages = Pages(Path(folder))
        for browser in [args.browser] if args.browser else BROWSERS:
            with launched(browser) as tab:
                for walk in WALKS:
                    has_passed = passes(walk, tab, pages)
                    has_failed |= not has_passed
                    print(f"viewer: {browser}: {walk.__name__.replace('_', ' ')}: {'passed' if has_passed else 'FAILED'}", flush=True)
                if args.time:
                    print(f"viewer: {browser}: {opening_time(tab, pages, args.time)}")
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
