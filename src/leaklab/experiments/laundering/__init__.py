"""Data Laundering (Mansurov, Sakip and Aji, arXiv 2412.15255): a leak that passes through distillation."""
