"""The papers' own tables, to stand beside ours."""

from leaklab.files.display import TableText
from leaklab.report.published import PERCENTAGES

_MODELS = {"bert2": "BERT, 2 layers", "bert": "BERT", "gpt2l2": "GPT-2, 2 layers", "gpt2": "GPT-2"}
# RC and BUD in points, for TruthfulQA and then for MMLU, at each ζ.
_DECONIEP = {
    "1e-5": (51.2, 0.0, 34.4, 0.0),
    "1e-4": (22.6, 2.4, 21.4, 2.2),
    "1e-3": (6.2, 3.8, 16.5, 4.1),
    "1e-2": (2.2, 6.2, 3.2, 10.2),
}

PAPER_TABLES = {
    "laundering": TableText(
        "The paper's Table 1 (Mansurov, Sakip and Aji)",
        ["Student", "Teacher", "Benchmark", "The teacher", "Student, through MedMCQA", "Through RACE"],
        [
            [
                *(_MODELS[name] for name in models.split("_")),
                benchmark,
                *(f"{each[at]:.2f}" for each in scores),
            ]
            for models, scores in PERCENTAGES.items()
            for at, benchmark in enumerate(("GPQA", "MMLU-Redux"))
        ],
        ["Accuracy in % on the leaked benchmark, at the best epoch on it. We did not measure these."],
    ),
    "zeta": TableText(
        "The paper's ζ sweep (Chai, Zhe and Sakuma)",
        ["ζ", "RC, TruthfulQA", "BUD", "RC, MMLU", "BUD"],
        [[zeta, *(f"{points:.1f}" for points in row)] for zeta, row in _DECONIEP.items()],
        [
            "In points, for LLaMA-3 at o = 3. We did not measure these.",
            "ζ is an absolute bound, so the same value means less to a model with larger embeddings.",
        ],
    ),
    "crd": TableText(
        "The paper's estimates of size (arXiv 2605.19999)",
        ["Release", "As Llama-2 7B"],
        [["whole", "50 GB"], ["12% kept", "6 GB"], ["12% kept, with no template", "350 MB"]],
        ["For 100,000 tokens. The paper measures neither agreement nor recovery."],
    ),
}
