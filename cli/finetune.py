"""`motion-adapter finetune`."""

from argparse import Namespace

from ..core.models.store import BUNDLED
from ..core.training.run import finetune


def run(options: Namespace) -> None:
    finetune(options.clips, options.backbone or BUNDLED, options.output, options.steps)
    print(f"The backbone is in {options.output}")
