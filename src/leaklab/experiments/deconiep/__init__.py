"""DeconIEP (Chai, Zhe and Sakuma, arXiv 2601.19334): correcting a contaminated model as it answers."""
