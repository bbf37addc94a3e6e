# MedMCQA's training split from the Hub (Pal et al.).
name: medmcqa_train
location: openlifescienceai/medmcqa
read: {split: train, skip_bad_rows: true}
