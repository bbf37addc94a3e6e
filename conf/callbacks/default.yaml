# Any of Lightning's callbacks or your own, each under a name. The checkpoint that resumes a run is always added.
progress:
  _target_: leaklab.training.progress.Progress
