defaults: [auto, _self_]

accelerator: cuda
precision: bf16-mixed
