# A GPU if there is one.
accelerator: auto
precision: 32-true
