name: kl
_target_: leaklab.training.losses.kl.SoftenedKL
temperature: ${temperature}
