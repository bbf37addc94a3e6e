# Made-up words with random answers.
name: generated
location: generated:200
