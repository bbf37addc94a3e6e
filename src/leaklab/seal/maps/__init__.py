"""Maps from an anchor's caches to another model, made from weights or from public items alone."""
