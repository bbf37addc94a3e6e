"""Checks on the flags of every command that runs a model."""

from leaklab.files.errors import UserError
from leaklab.models.spec import DTYPES
from leaklab.training.settings import Hardware


def check_model_flags(limit: int | None, max_length: int | None, dtype: str) -> None:
    for flag, count in (("--limit", limit), ("--max-length", max_length)):
        if count is not None and count < 1:
            raise UserError(f"{flag} must be at least 1, not {count}.")
    if dtype not in DTYPES:
        raise UserError(f"--dtype must be one of {', '.join(DTYPES)}, not {dtype}.")


def hardware_for(device: str, devices: int) -> Hardware:
    if devices < 1:
        raise UserError(f"--devices must be at least 1, not {devices}.")
    return Hardware(device, devices=devices)
