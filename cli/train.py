"""`motion-adapter train`."""

from argparse import Namespace

from ..core.errors import RequestError
from ..core.training.run import train


def run(options: Namespace) -> None:
    if min(options.steps, options.adapter_steps) < 0:
        raise RequestError("A number of steps cannot be negative.")
    train(options.corpus, options.output, options.steps, options.adapter_steps)
    print(f"The weights are in {options.output}")
