# Lightning's DDP on one machine: a process for each of `devices` GPUs, or so many on the CPU.
accelerator: auto
precision: 32-true
devices: 2
