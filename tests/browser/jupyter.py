"""A throwaway Jupyter server on loopback, and a notebook in Chromium to drive."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
KERNEL_IS_READY = (
    f"window.jupyterapp && {KERNEL}?.connectionStatus === 'connected' && {KERNEL}.status === 'idle'"
)
#: Errors that these front ends log with no widget at all.
NOT_OURS = ("reading 'schema'", "shared module", "net::ERR_FAILED")
_numbers = itertools.count()


@contextmanager
def browser():
    """The system's Chromium or else Playwright's own; None if there is neither."""
    with sync_playwright() as playwright:
        path = os.environ.get("BVWIDGET_CHROMIUM") or shutil.which("chromium")
        if not (path or os.path.exists(playwright.chromium.executable_path)):
            yield None
            return
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


class Server:
    """`app` is "lab", "notebook", or "voila" to serve the lesson that `arguments` name."""

    def __init__(self, folder, app="lab", arguments=(), theme="JupyterLab Light"):
        self.folder, self.app, self.token = folder, app, secrets.token_hex(16)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        names = "JUPYTER_CONFIG_DIR JUPYTER_RUNTIME_DIR JUPYTER_DATA_DIR IPYTHONDIR"
        names += " JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR"
        env = {**os.environ, **{name: str(folder / f".{name}") for name in names.split()}}
        # The order of traits in a message follows the seed. This one sends ticks before labels.
        env["PYTHONHASHSEED"] = "2"
        env["PYTHONPATH"] = str(Path(__file__).parents[2])  # for kernels where we are not installed
        if app == "voila":
            command = ["bvwidget.lessons", *arguments, "--Voila.ip=127.0.0.1"]
        else:
            prefix = "--LabApp" if app == "lab" else "--JupyterNotebookApp"
            command = [
                "jupyterlab" if app == "lab" else "notebook",
                "--ip=127.0.0.1",
                "--allow-root",
                f"--IdentityProvider.token={self.token}",
                f"{prefix}.expose_app_in_browser=True",
                "--LabApp.news_url=None",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            ]
            if not version("jupyterlab").startswith("3."):
                command.append("--LabApp.extension_manager=readonly")
            # Version 3 ignores expose_app_in_browser, and each build check starts Node.
            (config := folder / ".JUPYTER_CONFIG_DIR/labconfig").mkdir(parents=True)
            (config / "page_config.json").write_text(
                '{"exposeAppInBrowser": "true", "buildCheck": false, "buildAvailable": false}'
            )
        settings = folder / ".JUPYTERLAB_SETTINGS_DIR/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True, exist_ok=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        (settings / "themes.jupyterlab-settings").write_text(f'{{"theme": "{theme}"}}')
        with open(folder / ".server.log", "w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *command, "--no-browser", f"--port={self.port}"],
                cwd=folder,
                env=env,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        self.process.kill()
        raise RuntimeError((self.folder / ".server.log").read_text())

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)

    def new_notebook(self, cells):
        """Write a notebook, and return its path and its address."""
        path = self.folder / f"notebook{next(_numbers)}.ipynb"
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), path
        )
        route = f"lab/workspaces/{path.stem}/tree" if self.app == "lab" else "notebooks"
        return path, f"{self.url}/{route}/{path.name}?token={self.token}"


class Page:
    """A browser tab that may reach nothing but the server, and collects console errors."""

    def __init__(self, browser, server, size=(1366, 768)):
        self.server, self.errors = server, []
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(30_000)
        local = (server.url, "blob:", "data:")
        page.route(lambda url: not url.startswith(local), lambda route: route.abort())
        page.on("console", lambda m: self._log(m.text) if m.type == "error" else None)
        page.on("pageerror", lambda error: self._log(str(error)))

    def _log(self, text):
        if not any(known in text for known in NOT_OURS):
            self.errors.append(text)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def settle(self):
        """Wait until no explorer is computing and the browser has painted."""
        self.page.wait_for_selector(".bv-panel .bv-body, .bv-panel .bv-sentence", state="attached")
        self.page.wait_for_function("!document.querySelector('.bv-busy')")
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )

    def drawn(self, panel):
        """What a panel shows, as a string that changes when it does."""
        return self.page.evaluate(f"({_DRAWN})('{panel}')")

    @contextmanager
    def changing(self, *panels):
        """The body must make each of these panels change."""
        before = {panel: self.drawn(panel) for panel in panels}
        yield
        for panel, old in before.items():
            self.wait_for_change(panel, old)
        self.settle()

    def wait_for_change(self, panel, before):
        self.page.wait_for_function(f"old => ({_DRAWN})('{panel}') !== old", arg=before)

    def readout(self, knob):
        return self.page.locator(f".bv-knob-{knob} .widget-readout").first

    def drag(self, knob, share, release=True):
        """Drag a slider to a share of its length."""
        slider = self.page.locator(f".bv-knob-{knob}").first
        slider.locator(".noUi-handle").hover()
        track = slider.locator(".noUi-base").bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + share * track["width"], track["y"], steps=6)
        if release:
            self.page.mouse.up()

    def cell(self, panel, index):
        return self.page.locator(f".bv-panel-{panel} rect.bar").nth(index)

    def press(self, label):
        self.page.locator(".bv-explorer").get_by_role(
            "button", name=label, exact=True
        ).first.click()

    def tab(self, label, panel):
        self.page.locator(".bv-tabs button", has_text=label).first.click()
        self.page.wait_for_selector(f".bv-panel-{panel}:not(.bv-stale) .bv-body")
        self.settle()

    def pick(self, name, label):
        self.page.locator(f".bv-pick-{name} select").first.select_option(label=label)


class Notebook(Page):
    def __init__(self, browser, server, cells, size=(1366, 768)):
        super().__init__(browser, server, size)
        self.path, url = server.new_notebook(cells)
        self.page.goto(url)
        self.wait_for_kernel()

    def __exit__(self, *_):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.close()

    def wait_for_kernel(self):
        self.page.wait_for_function(KERNEL_IS_READY)

    def command(self, name, arguments=None):
        self.page.evaluate(
            "([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments or {}]
        )

    def run(self, index):
        self.page.evaluate(
            "i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", index
        )
        self.command("notebook:run-cell")
        failed = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert not failed.count(), failed.all_inner_texts()


_DRAWN = """name => {
  const panel = document.querySelector('.bv-panel-' + name);
  const parts = [...panel.querySelectorAll('path.line, .object_grp')];
  const shapes = parts.map(p => p.getAttribute('d') ?? p.getAttribute('transform'));
  return panel.textContent + shapes.join();
}"""
