name: mse
_target_: leaklab.training.losses.mse.LogitMSE
