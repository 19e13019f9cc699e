"""Drives Debian's Chromium or Firefox, headless, over WebDriver BiDi.

Firefox speaks that protocol itself, and Chromium through chromedriver. CHROMIUM, CHROMEDRIVER and FIREFOX name other programs.
"""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from websockets.sync.client import ClientConnection, connect

BROWSERS = ("chromium", "firefox")
SECONDS_TO_ANSWER = 60
SECONDS_TO_SETTLE = 5
KEYS = {"Enter": "\ue006", "End": "\ue010", "Home": "\ue011", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015",
        "Backspace": "\ue003"}

Json = Any
T = TypeVar("T")


def settled(read: Callable[[], T], is_right: Callable[[T], object], seconds: float = SECONDS_TO_SETTLE) -> T:
    """What `read` gives once that is right, or else when the time is up."""
    deadline = time.monotonic() + seconds
    while not is_right(value := read()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


class Tab:
    """A browser's one tab. Its clicks and keys are real input, so the browser's own responses to them happen too."""

    def __init__(self, socket: ClientConnection, capabilities: Json) -> None:
        self.socket, self.commands_sent = socket, 0
        self.script_errors: list[str] = []
        self.command("session.new", capabilities={"alwaysMatch": capabilities})
        self.command("session.subscribe", events=["log.entryAdded"])
        self.context = self.command("browsingContext.create", type="tab")["context"]

    def command(self, method: str, **params: object) -> Json:
        self.commands_sent += 1
        self.socket.send(json.dumps({"id": self.commands_sent, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(SECONDS_TO_ANSWER)))["type"] == "event":
            if reply["params"].get("type") == "javascript" and reply["params"]["level"] == "error":
                self.script_errors.append(reply["params"]["text"])
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def value(self, expression: str) -> Json:
        """The value of some JavaScript in the page, which must be fit for JSON."""
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        result = self.command("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        if result["type"] == "exception":
            raise RuntimeError(f"{expression}: {result['exceptionDetails']['text']}")
        return json.loads(result["result"]["value"])

    def each(self, selector: str, expression: str = "it.innerText") -> list[Json]:
        """The value of `expression` for each displayed element, `it`, that the selector matches."""
        displayed = f"[...document.querySelectorAll({json.dumps(selector)})].filter((it) => it.checkVisibility())"
        return list(self.value(f"{displayed}.map((it) => {expression})"))

    def open(self, url: str) -> None:
        """Loads a page afresh, even if it differs from this one only in its fragment."""
        for address in ("about:blank", url):
            self.command("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def reload(self) -> None:
        self.command("browsingContext.reload", context=self.context, wait="complete")

    def back(self) -> None:
        self.command("browsingContext.traverseHistory", context=self.context, delta=-1)

    def resize(self, width: int, height: int) -> None:
        self.command("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})
        settled(lambda: self.value("innerWidth"), lambda inner: inner == width)

    def press(self, *keys: str) -> None:
        """Presses each key, which is a character or one of `KEYS`."""
        strokes = [{"type": move, "value": KEYS.get(key, key)} for key in keys for move in ("keyDown", "keyUp")]
        self.command("input.performActions", context=self.context, actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def click(self, selector: str, text: str = "") -> None:
        """Clicks the first element that the selector matches and that has the text."""
        x, y = self.value(f"""{{ centre() {{
            const found = [...document.querySelectorAll({json.dumps(selector)})].find((it) => it.innerText.includes({json.dumps(text)}));
            found.scrollIntoView({{ block: "nearest" }});
            const [box] = found.getClientRects();
            return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
        }} }}.centre()""")
        moves = [{"type": "pointerMove", "x": x, "y": y}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.command("input.performActions", context=self.context, actions=[{"type": "pointer", "id": "mouse", "actions": moves}])

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.command("browsingContext.captureScreenshot", context=self.context)["data"]))


def program(variable: str, name: str, package: str) -> str:
    return shutil.which(os.environ.get(variable, name)) or sys.exit(f"there is no {name}; install {package}, or set {variable}")


def launch_plan(browser: str, profile: Path) -> tuple[list[str], str, Json]:
    """The command that serves the protocol, the pattern with which it prints its port, and the session's capabilities."""
    if browser == "firefox":
        firefox = program("FIREFOX", "firefox-esr", "firefox-esr")
        return [firefox, "--headless", "--no-remote", "--profile", str(profile), "--remote-debugging-port", "0"], r"listening on ws://.*:(\d+)\n", {}
    # Chromium's sandbox does not start as root or in most containers, and it opens only the pages that the caller made.
    options = {"binary": program("CHROMIUM", "chromium", "chromium"), "args": ["--headless", "--no-sandbox", f"--user-data-dir={profile}"]}
    driver = program("CHROMEDRIVER", "chromedriver", "chromium-driver")
    return [driver, "--port=0"], r"successfully on port (\d+)\.", {"goog:chromeOptions": options}


@contextmanager
def launched(browser: str) -> Iterator[Tab]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile, log = Path(folder) / "profile", Path(folder) / "log"
        profile.mkdir()
        command, port_pattern, capabilities = launch_plan(browser, profile)
        with log.open("w") as out:
            server = subprocess.Popen(command, stdout=out, stderr=out, start_new_session=True, env=os.environ | {"TMPDIR": folder})
        try:
            port = settled(lambda: re.search(port_pattern, log.read_text()), lambda found: found or server.poll() is not None, SECONDS_TO_ANSWER)
            if not port:
                sys.exit(f"{browser} did not start:\n{log.read_text()}")
            with connect(f"ws://127.0.0.1:{port[1]}/session", proxy=None, max_size=None, ping_interval=None) as socket:
                yield Tab(socket, capabilities)
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()
