name: itd
_target_: leaklab.correct.mitigations.itd.ITD
paraphraser: ${twin_data.paraphraser}
rounds: 3
share: 0.2
