# Gated (Rein et al.). Diamond is a subset of it, selected by quality rather than at random.
name: gpqa_main
location: Idavidrein/gpqa
read: {config: gpqa_main, split: train}
