"""Firefox and WebKit under Selenium, and a folder served on loopback for them to open."""

import os
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.webkitgtk.service import Service as WebKitService


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"no {names[0]} on PATH"
    )


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox", "firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """Safari's engine. It has no headless mode, so it gets a display of its own."""
    program, command = _program("WebKitWebDriver"), [_program("Xvfb"), "-displayfd", "1"]
    with ExitStack() as stack:
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(screen.terminate)
        display = {"DISPLAY": f":{screen.stdout.readline().strip()}", "GDK_BACKEND": "x11"}
        service = WebKitService(program, env=os.environ | display)
        yield stack.enter_context(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service))


class _Site(SimpleHTTPRequestHandler):
    def end_headers(self):
        for policy in parse_qs(urlsplit(self.path).query).get("policy", ()):
            self.send_header("Content-Security-Policy", policy)
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Yield the folder's address. A page comes under the content policy that `?policy=` gives."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Site, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
