# Any of Lightning's loggers works like this. They get settings, curves and figures, but no tables or plots.
_target_: pytorch_lightning.loggers.CSVLogger
save_dir: logs
