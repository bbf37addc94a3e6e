# Made-up words with random answers, unrelated to those of `generated`.
name: generated_filler
location: generated:600
