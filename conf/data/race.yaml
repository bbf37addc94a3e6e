# RACE's training split from the Hub (Lai et al.; non-commercial research only).
name: race
location: ehovy/race
read: {config: all, split: train, skip_bad_rows: true}
