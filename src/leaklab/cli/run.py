"""Run one stage under Hydra; with -m, sweep it.

Examples: leaklab run layering -m alpha=0,0.3,0.6,1 loss=mse,kl; leaklab run deconiep -m twins.o=1,3
"""

import argparse

from leaklab import api
from leaklab.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "stage", metavar="STAGE", help="one that runs a model, such as layering, deconiep or seal"
    )
    parser.add_argument(
        "overrides", metavar="KEY=VALUE", nargs="*", help="Hydra overrides; conf/experiment/ has the keys"
    )
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of the values")


def run(args: argparse.Namespace) -> int:
    show(api.run(args.stage, args.overrides, multirun=args.multirun), as_json=args.json)
    return 0
