# The public validation split of MMLU-CF (Zhao et al., Microsoft; CDLA-Permissive-2.0).
name: mmlu_cf
location: microsoft/MMLU-CF
read: {split: val, skip_bad_rows: true}
control_for: ["mmlu", "mmlu_science", "mmlu_other", "*mmlu?redux*"]
catch: It is not matched, and honest 7B to 9B models score 7 to 18 points lower on it, so it needs five references.
