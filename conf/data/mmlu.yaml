# MMLU's test split from the Hub (Hendrycks et al.; MIT licence).
name: mmlu
location: cais/mmlu
read: {config: all, split: test, skip_bad_rows: true}
