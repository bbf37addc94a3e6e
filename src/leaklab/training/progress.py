"""One progress bar for a whole fit or scoring pass, on standard error."""

import sys
from typing import Any

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import ProgressBar
from tqdm import tqdm


class Progress(ProgressBar):
    """Lightning's own bars redraw several times an epoch, which floods a log. This one goes by the clock."""

    def __init__(self, doing: str = "scoring") -> None:
        super().__init__()
        self._doing = doing
        self._bar: Any = None

    def disable(self) -> None:
        """Lightning asks this of every rank but the first, and `_open` sees to it."""

    def _open(self, description: str, total: int, done: int = 0) -> None:
        self._bar = tqdm(
            desc=description,
            total=total,
            initial=done,
            unit="batch",
            file=sys.stderr,
            disable=not self.trainer.is_global_zero,
            dynamic_ncols=True,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=60,
            delay=0 if description == "training" else 1,
        )

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        self._open("training", pl_module.total_steps(trainer), trainer.global_step)

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *_: Any) -> None:
        epoch = f"{trainer.current_epoch + 1}/{trainer.max_epochs}"
        self._bar.set_postfix_str(f"epoch {epoch}, loss {outputs['loss']:.3f}", refresh=False)
        self._bar.update(trainer.global_step - self._bar.n)

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._open(self._doing, int(sum(trainer.num_predict_batches)))

    def on_predict_batch_end(self, *_: Any, **__: Any) -> None:
        self._bar.update()

    def _close(self, *_: Any, **__: Any) -> None:
        if self._bar is not None:
            self._bar.close()

    teardown = on_exception = _close
