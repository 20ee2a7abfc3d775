"""Runs the two halves of the tests as users have them."""

import sys

import nox

nox.options.default_venv_backend = "uv"
nox.options.error_on_missing_interpreters = True
nox.options.envdir = "../.nox"

# A worker for each core, and so one thread for each worker's sampler.
SHARED = "--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile"
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


@nox.session(venv_backend="none")
def sampler(session: nox.Session) -> None:
    """In the project's own environment, which has torch."""
    session.chdir("..")
    session.run(sys.executable, "-m", "pytest", *SHARED, *session.posargs, env=ONE_THREAD)


@nox.session(python="3.13")
@nox.parametrize("bpy", ["bpy", "bpy==5.1.*"], ids=["newest", "oldest"])
def blender(session: nox.Session, bpy: str) -> None:
    """On Blender's Python, without torch, against the sampler in the project's environment."""
    session.chdir("..")
    session.install(bpy, "pillow", "pytest", "pytest-xdist", "tqdm")
    session.install("--no-deps", "--editable", ".")
    environment = ONE_THREAD | {"MOTION_ADAPTER_PYTHON": sys.executable}
    session.run("pytest", *SHARED, *session.posargs, env=environment)
