"""Making the object that a file in `conf/` names by its `_target_`."""

import inspect
from collections.abc import Mapping
from typing import Any

from leaklab.files.errors import UserError, first_line

_LABELS = ("name", "gated")  # what tables call a loss or a mitigation, and whether they gate it


def instantiate(
    what: str,
    config: Mapping[str, Any],
    *arguments: Any,
    kind: type = object,
    offered: Mapping[str, Any] = {},
    **given: Any,
) -> Any:
    """Hydra's `instantiate`, with any failure as one line.

    Args:
        what: the config group, for that line.
        config: a `_target_` and its arguments.
        arguments, given: further arguments, which `config` may not set. They reach the target as they are.
        kind: what the result must be.
        offered: further arguments for a target that takes them, unless `config` sets them.
    """
    from hydra import utils
    from hydra.errors import InstantiationException

    if "_target_" not in config:
        raise UserError(f"the {what} has no `_target_`. Name its class, as in `_target_: package.Class`.")
    if taken := sorted(config.keys() & given.keys()):
        raise UserError(f"leaklab gives the {what} its `{taken[0]}`, so that cannot be set there.")
    try:
        if arguments or offered or given:
            target = utils.instantiate(dict(config), _convert_="all", _partial_=True)
            wanted = inspect.signature(target.func).parameters.keys() - config.keys() if offered else set()
            made = target(*arguments, **{key: offered[key] for key in wanted & offered.keys()}, **given)
        else:
            made = utils.instantiate(dict(config), _convert_="all")
    except UserError:
        raise
    except Exception as error:
        cause = error.__cause__ if isinstance(error, InstantiationException) else None
        raise UserError(
            f"cannot build the {what} {config['_target_']}: {first_line(cause or error)}."
        ) from error
    if not isinstance(made, kind):
        raise UserError(f"the {what} {config['_target_']} must make a {kind.__name__}, or a subclass of one.")
    return made


def build(what: str, config: Mapping[str, Any]) -> Any:
    """A loss or a mitigation."""
    return instantiate(what, {key: value for key, value in config.items() if key not in _LABELS})
