"""What Colab and Pyodide need."""

import sys


def has_threads() -> bool:
    """Whether a thread's updates reach the screen: Pyodide has no threads, Colab drops theirs."""
    return sys.platform != "emscripten" and "google.colab" not in sys.modules


def prepare() -> None:
    if "google.colab" in sys.modules:
        from google.colab import output

        output.enable_custom_widget_manager()
