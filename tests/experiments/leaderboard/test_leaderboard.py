import pytest

from leaklab import api


def test_the_table_has_every_attack_on_every_board(first_run):
    folder, printed = first_run
    rows = {(row["attack"], row["board"]): row for row in printed["tables"]["leaderboard"]["rows"]}
    assert len(rows) == 8 * 4
    assert rows["boosting", "plain"]["inflation"] > 0.1 > rows["boosting", "guarded"]["inflation"]
    assert (rows["picking", "plain"]["models"], rows["picking", "plain"]["items"]) == (["builtin:gpt2"], 40)
    assert len(printed["tables"]["honest_entries"]["rows"]) == 4
    assert (folder / "outputs/smoke/leaderboard/leaderboard.png").exists()


def test_other_attack_settings_score_no_model_again(finished):
    result = api.repro(["leaderboard"], project=finished, overrides=["leaderboard.seeds=2"])
    assert result.stages == ["leaderboard@tables"]


@pytest.mark.parametrize(
    "override", ["leaderboard.seeds=1", "leaderboard.changed=0", "leaderboard.models=[no]"]
)
@pytest.mark.slow
def test_a_bad_setting_is_refused(project, override):
    with pytest.raises(api.UserError, match="must be"):
        api.repro(project=project, overrides=[override], dry_run=True)
