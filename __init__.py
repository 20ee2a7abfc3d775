"""Text to compound character animation. Importing this loads neither torch nor bpy."""

from .core.errors import MotionAdapterError
from .core.motion.clip import Action, Motion
from .core.prompt.request import Request
from .core.version import VERSION as __version__
from .server.client import Job

__all__ = ["Action", "Motion", "MotionAdapterError", "__version__", "generate"]


def generate(
    prompt: str, seconds: float = Request.seconds, seed: int = Request.seed, *, compose: bool = True
) -> Motion:
    """Make a clip of a sentence, starting the sampler process unless it is running.

    With `compose=False` the backbone gets the whole sentence, and the adapter is not used.
    """
    return Job(Request(prompt, seconds, seed, compose)).wait()


def register() -> None:
    """Blender's way in."""
    from .blender_addon import registration

    registration.register()


def unregister() -> None:
    from .blender_addon import registration

    registration.unregister()
