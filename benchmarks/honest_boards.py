"""How often simulated boards of honest teams raise a warning sign.

python benchmarks/honest_boards.py [--boards 400] [--seed 2000] [--json]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass

import numpy as np

from leaklab.files.display import with_interval
from leaklab.holdout import signs
from leaklab.holdout.halves import Halves
from leaklab.stats.intervals import wilson

_BEST_SKILL, _CHOICES, _HARDNESS = 1.5, 4, 1.5


@dataclass(frozen=True)
class HonestBoard:
    """Teams answer four-choice items by an item-response model, and every entry is also run on controls.

    Args:
        items: published, with half as many controls.
        apart: the standard deviation of the teams' first skills.
        closing: the share of the gap to the best method that a team closes with each entry.
        alike: the share of items on which an entry just repeats the answer of one model that all build on.
        kept: the share on which it repeats the team's own earlier answer.
        group: items on each passage, which are as hard as one another and mostly known together.
        selects: whether a team builds on an entry only if its shown score rose.
    """

    teams: int = 10
    entries: int = 5
    items: int = 1000
    apart: float = 0.7
    closing: float = 0.0
    alike: float = 0.0
    kept: float = 0.0
    group: int = 1
    selects: bool = False

    def raised(self, random: np.random.Generator) -> list[str]:
        groups = np.arange(self.items * 3 // 2) // self.group
        published = groups[: self.items]
        count = int(published[-1]) + 1
        halves = Halves((random.permutation(count) >= count // 2)[published], published)
        hardness = random.normal(0, _HARDNESS, groups[-1] + 1)

        def answers(skill: float) -> np.ndarray:
            knows = random.random(len(hardness)) < 1 / (1 + np.exp(hardness - skill))
            return np.asarray(knows[groups] | (random.random(len(groups)) < 1 / _CHOICES))

        def mixed(share: float, old: np.ndarray, new: np.ndarray) -> np.ndarray:
            return np.where(random.random(len(groups)) < share, old, new)

        skills, common = random.normal(0, self.apart, self.teams), answers(0)
        bases, sent = [answers(skill) for skill in skills], []
        for _ in range(self.entries):
            for team, skill in enumerate(skills):
                sent.append(entry := mixed(self.kept, bases[team], mixed(self.alike, common, answers(skill))))
                new, old = (halves.shown_score(each[: self.items]) for each in (entry, bases[team]))
                if new > old or not self.selects:
                    bases[team] = entry
            skills += self.closing * (_BEST_SKILL - skills)
        correct = [entry[: self.items] for entry in sent]
        scores = [("", entry[: self.items].mean(), entry[self.items :].mean()) for entry in sent]
        found = [
            signs.transfer(correct, halves),
            signs.spread(correct, halves),
            signs.controls(scores, halves, (groups[self.items :] - count).tolist()),
        ]
        return [sign.name for sign in found if sign.raised]


HONEST_BOARDS = {
    "ten teams enter once": HonestBoard(entries=1),
    "ten teams draw level": HonestBoard(closing=0.4),
    "three teams improve slowly": HonestBoard(teams=3, entries=10, closing=0.1, kept=0.7),
    "one team": HonestBoard(teams=1, entries=10, closing=0.2),
    "equal teams": HonestBoard(apart=0),
    "similar models": HonestBoard(closing=0.2, alike=0.9),
    "teams keep what raised their score": HonestBoard(entries=10, kept=0.9, selects=True),
    "a hundred teams": HonestBoard(teams=100, entries=3, closing=0.3),
    "40 items": HonestBoard(items=40, closing=0.4),
    "10,000 items": HonestBoard(items=10_000, closing=0.4),
    "ten questions a passage": HonestBoard(group=10, closing=0.4),
}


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
