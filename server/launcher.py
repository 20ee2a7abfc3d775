"""Starting the sampler process."""

import subprocess
import sys
import threading
from pathlib import Path

from ..core.errors import SamplerError
from .address import home, sampler_file

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_LONGEST_LOG = 10**6
_ROOT = Path(__file__).parents[1]
_LOAD_THIS_TREE = """
import importlib.util, runpy, sys
spec = importlib.util.spec_from_file_location("motion_adapter", {init!a})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
runpy.run_module({module!a}, run_name="__main__")
"""


def bootstrap(module: str) -> str:
    """Source that runs a module of this very copy of the package, in a Python that lacks it."""
    return _LOAD_THIS_TREE.format(init=str(_ROOT / "__init__.py"), module=module)


def launch(python: str) -> subprocess.Popen[bytes]:
    """Start a sampler that outlives us. If one is already running, the new one exits at once."""
    python = str(Path(python).absolute()) if Path(python).is_file() else python
    # The host's PYTHONPATH and PYTHONHOME belong to its own version of Python.
    flags = ["-P"] if python == sys.executable else ["-P", "-E"]
    try:
        # A sampler that is running already is writing there too.
        with sampler_file(".log").open("ab") as log:
            if log.tell() > _LONGEST_LOG:
                log.truncate(0)
            process = subprocess.Popen(
                [python, *flags, "-c", bootstrap("motion_adapter"), "serve"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Windows cannot delete or move the folder that a process works in.
                cwd=home(),
                start_new_session=True,
                creationflags=NO_WINDOW,
            )
    except OSError as error:
        raise SamplerError(
            f"Cannot run the sampler's Python, {python}: {error.strerror}."
        ) from error
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.
    return process


def last_words() -> str:
    """Why the sampler ended, as far as its log tells."""
    log = sampler_file(".log")
    lines = log.read_text("utf-8", "replace").strip().splitlines() if log.exists() else []
    return " ".join([*lines[-1:], f"(log: {log})"])
