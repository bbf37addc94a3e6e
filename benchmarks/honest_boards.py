"""How often simulated boards of honest teams raise a warning sign.

python benchmarks/honest_boards.py [--boards 400] [--seed 2000] [--json]
"""

import argparse
import json
from collections import Counter

import numpy as np

from leaklab.files.display import with_interval
from leaklab.holdout.honest_boards import HONEST_BOARDS
from leaklab.stats.intervals import wilson


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--boards", type=int, default=400, help="of each kind")
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    rows = []
    for at, (name, kind) in enumerate(HONEST_BOARDS.items()):
        raised = [kind.raised(np.random.default_rng([args.seed, at, each])) for each in range(args.boards)]
        warned = sum(map(bool, raised))
        share, interval = warned / args.boards, wilson(warned, args.boards)
        by_sign = Counter(sign for own in raised for sign in own)
        rows.append(
            {
                "kind": name,
                "boards": args.boards,
                "warned": share,
                "warned_interval": interval,
                "signs": by_sign,
            }
        )
        if not args.json:
            print(f"| {name} | {with_interval(share, interval)} |")
    if args.json:
        print(json.dumps({"seed": args.seed, "rows": rows}, indent=2))


if __name__ == "__main__":
    main()
