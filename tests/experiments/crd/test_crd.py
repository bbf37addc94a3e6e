import json

import pytest

from leaklab import api


def test_the_crd_table_agrees_with_the_release_that_the_stage_wrote(first_run):
    folder, printed = first_run
    rows = {row["variant"]: row for row in printed["tables"]["crd"]["rows"]}
    assert list(rows) == ["full", "snapkv_12", "4_bits", "no_question"]
    assert (rows["full"]["agreement"], rows["full"]["tokens_recovered"]) == (1, 1)
    assert rows["no_question"]["tokens_recovered"] == rows["full"]["guessed"] < 0.5
    assert rows["no_question"]["bytes"] < rows["4_bits"]["bytes"] < 0.4 * rows["full"]["bytes"]
    release = folder / "outputs/smoke/seal/main/release"
    assert rows["full"]["bytes"] == sum(path.stat().st_size for path in release.glob("*.safetensors"))
    probed = api.probe(release, plaintext="generated", public="generated_filler", sample=1)
    assert (probed.accuracy, probed.tokens_recovered) == (rows["full"]["accuracy"], 1)
    assert (folder / "outputs/smoke/crd/crd.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_cache_trains_as_its_text_does_and_an_archive_does_not(project, command, planted):
    with (project / "conf/profile/smoke.yaml").open("a") as profile:
        profile.write(
            "  discovery:\n    main: {}\n  trainability:\n    main: {tables: [trainability, carry_over]}\n"
        )
    settings = [
        f"anchor_model.source={planted.base}",
        "seal.optimisation.epochs=40",
        "seal.optimisation.batch_size=20",
        "seal.items=40",
        "seal.lora=null",
        "seal.optimisation.lr=1e-2",
    ]
    settings.append("seal.exposures=[plain_text,encrypted_archive,cache_loss,recovered_text]")
    flags = [word for setting in settings for word in ("--set", setting)]
    tables = json.loads(
        command("leaklab", "repro", "discovery", "trainability", "--json", *flags, cwd=project).stdout
    )["tables"]
    rows = {row["exposure"]: row for row in tables["trainability"]["rows"]}
    assert rows["plain_text"]["inflation_interval"][0] > 0
    assert rows["recovered_text"]["accuracy"] == rows["plain_text"]["accuracy"]
    assert rows["cache_loss"]["release_inflation"] > 0.3
    assert rows["encrypted_archive"]["inflation_interval"][0] < 0
    assert [row["map"] for row in tables["carry_over"]["rows"]] == ["none", "tokens", "ridge"]
    assert [row["map"] for row in tables["discovery"]["rows"]] == ["tokens", "ridge"]


def test_a_crawler_finds_the_choices_of_a_release_and_nothing_in_an_archive(first_run, items):
    from leaklab.data.generated import generate_items
    from leaklab.seal.exposing import crawled, encrypted

    text, pool = crawled(first_run[0] / "outputs/smoke/seal/main/release"), generate_items("generated", 200)
    assert sum(json.dumps(item.choices) in text for item in pool) == 24
    assert not any(item.question in text for item in pool)
    assert not any(item.choices[0] in encrypted(items, 0) for item in items)


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("seal.variants=[fll]", "seal.variants=fll, but it must be one of"),
        ("seal.recipes.full.keep=7", "seal.recipes.full.keep=7"),
        ("seal.items=1", "seal.items=1, but"),
    ],
)
@pytest.mark.slow
def test_bad_settings_are_refused_before_any_work(override, said, project):
    with pytest.raises(api.UserError, match=said):
        api.repro(project=project, overrides=[override], dry_run=True)
