"""The leaderboards' tables: how far each is overfitted, and how it treats honest entries."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from leaklab.files.display import percent, spoken
from leaklab.report.drawing import COLOURS
from leaklab.report.figures import first_setting, last_part, matching, quoted
from leaklab.report.table import Curve, Label, Measure, Row, Rows, Section, Table, TableRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OURS = "guarded"
_BOARD_NAMES = {
    "plain": "Plain",
    "ladder_per_team": "A Ladder a team",
    "one_ladder": "One Ladder",
    _OURS: "Ours",
}
_DRAWN = {"plain": COLOURS[1], _OURS: COLOURS[0]}
_PANELS_ACROSS = 4


def _attack_name(attack: str) -> str:
    return "picking among real models" if attack == "picking" else spoken(attack)


def _by_attack(rows: Rows) -> list[Row]:
    """Our board's row for each attack, with every board's under `boards`."""
    return [
        row | {"boards": {each["board"]: each for each in matching(rows, attack=row["attack"])}}
        for row in matching(rows, board=_OURS)
    ]


def _inflation_on(board: str) -> Measure:
    return Measure(_BOARD_NAMES[board], lambda row: row["boards"][board]["inflation"])


def _attack_notes(record: TableRecord) -> Iterator[str]:
    first, last = record["rows"][0], record["rows"][-1]
    yield (
        f"Points by which the top score exceeds its entry's true score after {first['submissions']:,} "
        f"submissions, as the mean of {first['seeds']:,} seeds. The attacks are simulated, on "
        f"{first['items']:,} two-choice items."
    )
    yield (
        "While open is the most inflation that our board showed during the round. Warned is how often it "
        "raised a sign."
    )
    if "top_inflation" in first:
        yield (
            "Ours is the final ranking's winning score, which is its top score less the luck of being the "
            "best of many teams."
        )
    if "models" in last:
        yield (
            f"Picking is not simulated: it mixes the answers of {', '.join(map(last_part, last['models']))} "
            f"on {last['items']:,} items of {last['benchmark_name']}, and as many unseen ones give the true "
            "score."
        )


def _honest_notes(record: TableRecord) -> list[str]:
    first = record["rows"][0]
    return [
        f"Simulated, on {first['items']:,} items in {first['trials']:,} trials. The gain is a true "
        f"{percent(first['gain'])} points with {first['changed']:.0%} of the items changing, and shows "
        "if the top score rises.",
        "Warned is how often our board raises a sign in 20 honest entries that each gain a third of it.",
    ]


def _first_attack(rows: Rows) -> str:
    plain, ours = (first_setting(matching(rows, board=board), "attack") for board in _DRAWN)
    return (
        f"After {ours[0]['submissions']:,} submissions by the {_attack_name(ours[0]['attack'])} attack, a "
        f"plain leaderboard is {quoted(plain, 'inflation')} points too high, and the guarded one "
        f"{quoted(ours, 'inflation')}."
    )


def _honest_entries(rows: Rows) -> str:
    plain, ours = (first_setting(matching(rows, board=board)) for board in _DRAWN)
    return (
        f"The guarded board shows a true gain of {percent(ours[0]['gain'])} points in "
        f"{quoted(ours, 'gain_shown')}% of trials, and a plain one in {quoted(plain, 'gain_shown')}%."
    )


def _draw_attacks(figure: "Figure", rows: Rows) -> None:
    """The winning score, against its entry's true score."""
    attacks = _by_attack(rows)
    down = -(-len(attacks) // _PANELS_ACROSS)
    figure.set_size_inches(2.9 * _PANELS_ACROSS, 1.1 + 2.5 * down)
    for at, attack in enumerate(attacks):
        axes = figure.add_subplot(down, _PANELS_ACROSS, at + 1)
        for board, colour in _DRAWN.items():
            curve = attack["boards"][board]["curve"]
            for key, style in (("shown", "-"), ("true", "--")):
                scores, label = [100 * score for score in curve[key]], f"{_BOARD_NAMES[board]}: {key}"
                axes.plot(curve["submissions"], scores, style, color=colour, lw=1.6, label=label)
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, high - 12), high)  # or a flat line's noise would fill the panel
        axes.set_title(_attack_name(attack["attack"]), fontsize=10)
    figure.supxlabel("Submissions", fontsize=10)
    figure.supylabel(
        f"Winning score if the round ended here (%), mean of {rows[0]['seeds']} seeds", fontsize=10
    )


SECTION = Section(
    "leaderboard",
    "Leaderboard",
    "Entrants with no better model try to climb four boards. The Ladders are Blum and Hardt's, with a step "
    "of one point. Ours shows a secret half of the items, and ranks on the other.",
    [
        Table(
            "leaderboard",
            "Overfitting a leaderboard",
            [
                Label("Attack", "attack", _attack_name),
                *(_inflation_on(board) for board in _BOARD_NAMES if board != _OURS),
                Measure(
                    "Ours", "inflation", interval="inflation_interval", axis="Inflation on our board (points)"
                ),
                Measure("With its luck", "top_inflation"),
                Measure("While open", "peak_inflation"),
                Measure("Warned, %", "warned", lambda share: f"{100 * share:.0f}"),
            ],
            notes=_attack_notes,
            finding=_first_attack,
            curve=Curve("true", "shown", "board", scatter=True),
            plot=_draw_attacks,
            reshape=_by_attack,
        ),
        Table(
            "honest_entries",
            "Honest entries on a leaderboard",
            [
                Label("Board", "board", _BOARD_NAMES.__getitem__),
                Measure("Bias of a first score", "first_score_bias", interval="first_score_bias_interval"),
                Measure("Gain shown, %", "gain_shown", interval="gain_shown_interval"),
                Measure("Warned, %", "warned"),
            ],
            notes=_honest_notes,
            finding=_honest_entries,
        ),
    ],
    order=60,
    unnamed_data="simulated items",
)
