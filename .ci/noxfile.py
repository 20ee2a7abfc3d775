"""Runs the two halves of the tests as users have them."""

import sys

import nox

nox.options.default_venv_backend = "uv"
nox.options.error_on_missing_interpreters = True
nox.options.envdir = "../.nox"


@nox.session(venv_backend="none")
def sampler(session: nox.Session) -> None:
    """In the project's own environment, which has torch."""
    session.chdir("..")
    session.run(sys.executable, "-m", "pytest", *session.posargs)


@nox.session(python="3.13")
@nox.parametrize("bpy", ["bpy", "bpy==5.1.*"], ids=["newest", "oldest"])
def blender(session: nox.Session, bpy: str) -> None:
    """On Blender's Python, without torch, against the sampler in the project's environment."""
    session.chdir("..")
    session.install(bpy, "pillow", "pytest", "tqdm")
    session.install("--no-deps", "--editable", ".")
    session.run("pytest", *session.posargs, env={"MOTION_ADAPTER_PYTHON": sys.executable})
