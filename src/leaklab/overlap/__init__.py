"""Searches a training corpus for a benchmark's items. Only `paraphrases` uses torch.

`sources` finds a corpus's parts, which give batches of documents. `targets` says what would give each item
away, `matcher` looks for that in folded text, and `scanning` spreads the batches over the cores.
"""
