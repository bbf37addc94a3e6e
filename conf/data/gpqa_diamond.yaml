# Gated (Rein et al.): accept its terms and run `hf auth login`. Its authors ask that no item be posted.
name: gpqa_diamond
location: Idavidrein/gpqa
read: {config: gpqa_diamond, split: train}
controls_from: gpqa_main
