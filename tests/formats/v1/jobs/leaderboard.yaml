format_version: 1
stage: leaderboard
name: tables
profile: smoke
config:
  tables:
    leaderboard: [entrant/random_gpt2]
    honest_entries: []
  plan:
    items: 200
    submissions: 60
    seeds: 4
    honest_trials: 20
    gain: 0.03
    changed: 0.1
    models: [random_gpt2]
    benchmark_from: generated
    scored: 80
    departures: []
  seed: 0
output: outputs/smoke/leaderboard
inputs: {}
digests: {code: 406dd63685cdf100}
