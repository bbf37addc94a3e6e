# 1,205 problems written afresh to match GSM8K's (Zhang et al., Scale AI).
name: gsm1k
location: ScaleAI/gsm1k
read: {split: test}
control_for: ["*gsm8k*"]
catch: It has been public since about April 2025, so a later model may have seen it too, which hides a leak.
