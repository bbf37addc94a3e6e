dataset: main          # a run of the data stage
exposure: benchmark    # or `other`, which makes a clean teacher
teacher_checkpoint: null   # a folder or a Hub id: your own model as the teacher, with no training
leak:
  share: 1.0           # of the items that the teacher sees
  wrong_labels: 0.0    # the share of those that come with a wrong answer
  encoding: null       # rot13, reversed, base64, hex or percent
  diluted_with: null   # ordinary data to mix in: one of `intermediates`, or `other` for the same pool
  diluted_by: null     # how many of its items; null is all
  embeddings_only: false   # true freezes the layers between the embeddings and the head

placement:
  epochs: 20
  lr: 5e-4
  batch_size: 16
  weight_decay: 0.01
  warmup: 0.05
  clip: 1.0
  dropout: 0.1

module:
  placement: {_target_: leaklab.training.fine_tune.FineTune}
  placement_free_text: {_target_: leaklab.training.token_distil.TokenDistil}
