_target_: leaklab.training.data.TrainingData
pin_memory: false
