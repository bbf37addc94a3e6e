# A sample of MMLU's test items (Gema et al.; CC BY 4.0), with MMLU's own answers as in the paper.
name: mmlu_redux
location: edinburgh-dawg/mmlu-redux
read: {config: all, split: test}
controls_from: mmlu
