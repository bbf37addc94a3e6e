accelerator: cpu
precision: 32-true
