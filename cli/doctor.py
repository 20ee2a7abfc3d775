"""`motion-adapter doctor`."""

from argparse import Namespace

from ..core.errors import SamplerError
from ..server.diagnosis import Checkup


def run(options: Namespace) -> None:
    diagnosis = Checkup().wait()
    width = max(map(len, diagnosis.facts))
    for name, value in diagnosis.facts.items():
        print(f"{name:{width}}  {value}")
    if diagnosis.problem:
        raise SamplerError(diagnosis.problem)
    print("Ready to make clips.")
