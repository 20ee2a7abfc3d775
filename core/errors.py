"""The errors that a user can cause. Each message names the cause."""


class MotionAdapterError(Exception):
    """The base of every error that a user can cause."""


class RequestError(MotionAdapterError):
    """A prompt or setting cannot be honoured."""


class MotionError(MotionAdapterError):
    """Positions or a file do not hold a valid clip."""


class RigError(MotionAdapterError):
    """An object cannot be animated as a humanoid."""


class ModelError(MotionAdapterError):
    """Weights or a training corpus cannot be used."""


class TableError(MotionAdapterError):
    """A table of jobs or captions, or a row of it, cannot be read."""


class SamplerError(MotionAdapterError):
    """The sampler process cannot be started or reached, or it failed."""


class CancelledError(MotionAdapterError):
    """The request was cancelled before it finished."""
