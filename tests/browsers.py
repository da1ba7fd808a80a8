"""Chromium and Firefox, driven as a person would by WebDriver BiDi, which both speak."""

import json
import os
import re
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from itertools import count
from unicodedata import normalize

import psutil
import pytest
from pypdf import PdfReader
from websockets.sync.client import connect

PHONE, TABLET, DESKTOP = (360, 740), (820, 1100), (1280, 900)
ENTER, ESCAPE, DOWN, TAB = "\ue007", "\ue00c", "\ue015", "\ue004"
CHROMIUM_FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update"],
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
PATIENCE = 60


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def until(probe):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return found


@contextmanager
def listening(command, pattern, folder):
    """Runs a program, and gives the port that it announces."""
    log = folder / "log"
    with log.open("w") as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        yield until(lambda: re.search(pattern, log.read_text()))[1]
    finally:
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


@contextmanager
def browser(name, folder):
    """Firefox prefers dark pages, and Chromium light ones."""
    profile, downloads = folder / "profile", folder / "downloads"
    profile.mkdir(), downloads.mkdir()
    if name == "firefox":
        preferences = {
            "layout.css.prefers-color-scheme.content-override": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
        }
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(x)});" for k, x in preferences.items())
        (profile / "user.js").write_text("\n".join(lines))
        command = [_program("firefox-esr", "firefox"), "--headless", "--profile", str(profile)]
        started = listening([*command, "--remote-debugging-port=0"], r"ws://.*:(\d+)", folder)
        wanted = {}
    else:
        options = {
            "binary": _program("chromium", "chromium-browser"),
            "args": [*CHROMIUM_FLAGS, f"--user-data-dir={profile}"],
            "prefs": {"download.default_directory": str(downloads)},
        }
        command = [_program("chromedriver"), "--port=0"]
        started = listening(command, r"successfully on port (\d+)", folder)
        wanted = {"goog:chromeOptions": options}
    with ExitStack() as stack:
        address = f"ws://127.0.0.1:{stack.enter_context(started)}/session"
        socket = stack.enter_context(
            connect(address, max_size=None, proxy=None, ping_interval=None)
        )
        yield Page(name, socket, wanted, downloads)


class Page:
    def __init__(self, name, socket, wanted, downloads):
        self.name, self.socket, self.downloads = name, socket, downloads
        self.numbers, self.logged = count(), []
        self.send("session.new", capabilities={"alwaysMatch": wanted})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            self.logged.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def here(self, method, **params):
        return self.send(method, context=self.context, **params)

    def resize(self, size):
        self.here("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})
        self.settle()

    def open(self, path, size=DESKTOP):
        self.here("browsingContext.navigate", url="about:blank", wait="complete")
        self.resize(size)
        self.here("browsingContext.navigate", url=path.as_uri(), wait="complete")
        until(lambda: self.logged or self.texts("#map svg"))
        assert self.logged == []
        return self

    def value(self, expression):
        found = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def each(self, selector, expression):
        """An expression's value for each element `e` that a selector finds."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent.trim().replace(/ *\\n\\s+/g, ' ')")

    def text(self, selector):
        return self.texts(selector)[0]

    def settle(self):
        self.value("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)))")

    def scroll_to(self, selector, index=0, block="center"):
        """Returns the middle of the element's first box."""
        return self.value(f"""((e) => {{
            e.scrollIntoView({{block: "{block}"}});
            const box = e.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
        }})(document.querySelectorAll({json.dumps(selector)})[{index}])""")

    def click(self, selector, index=0):
        x, y = self.scroll_to(selector, index)
        steps = [{"type": f"pointer{step}", "button": 0} for step in ("Down", "Up")]
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *steps])

    def type(self, keys):
        self.act("key", [{"type": f"key{x}", "value": key} for key in keys for x in ("Down", "Up")])

    def act(self, kind, actions):
        self.here("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.settle()
        assert self.logged == []

    def look_up(self, text):
        self.click("#search input")
        self.type(text + ENTER)

    def copied(self, query):
        """The text that the Copy button of a query puts on the clipboard, as pasted again."""
        self.click(f"{query} [data-copy]")
        until(lambda: self.text(f"{query} [data-copy]") == "Copied")
        area = "Object.assign(document.createElement('textarea'), {id: 'pasted'})"
        self.value(f"document.querySelector('.bar').appendChild({area}).focus()")
        control = "\ue009"
        steps = ("Down", control), ("Down", "v"), ("Up", "v"), ("Up", control)
        self.act("key", [{"type": f"key{step}", "value": key} for step, key in steps])
        return self.each("#pasted", "(e.remove(), e.value)")[0]

    def downloaded(self, name):
        path = self.downloads / name
        until(lambda: path.exists() and path.stat().st_size)
        content = path.read_bytes().decode("utf-8-sig")
        path.unlink()
        return content

    def screenshot(self, origin="viewport"):
        return b64decode(self.here("browsingContext.captureScreenshot", origin=origin)["data"])

    def pdf(self):
        a4 = {"width": 21.0, "height": 29.7}
        return b64decode(self.here("browsingContext.print", page=a4, shrinkToFit=False)["data"])

    def printed(self):
        """The text on A4 paper, without white space."""
        pages = PdfReader(BytesIO(self.pdf())).pages
        text = "".join(page.extract_text() for page in pages)
        return "".join(normalize("NFKC", text).split())  # undoes ligatures


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request, tmp_path_factory):
    with browser(request.param, tmp_path_factory.mktemp(request.param)) as opened:
        yield opened
