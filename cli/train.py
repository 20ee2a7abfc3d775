"""`motion-adapter train`."""

from argparse import Namespace

from ..core.training.run import Plan, train

_STEPS = {"ours": (9600, 1500), "mdm": (3000, 0), "motiondiffuse": (2400, 0)}


def run(options: Namespace) -> None:
    steps, adapter_steps = _STEPS[options.network]
    plan = Plan(
        options.network,
        steps if options.steps is None else options.steps,
        adapter_steps if options.adapter_steps is None else options.adapter_steps,
        {name: size for name in ("width", "layers", "batch") if (size := getattr(options, name))},
        options.captions,
        options.drills,
        options.wordings,
        options.teacher,
    )
    train(options.corpus, options.output, plan)
    print(f"The weights are in {options.output}")
