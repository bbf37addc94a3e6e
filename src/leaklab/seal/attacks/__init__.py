"""Ways to read the questions back from a release. Each gives the tokens of every item's body."""
