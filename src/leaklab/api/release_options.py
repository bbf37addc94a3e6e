"""The options that say how a model reads another model's release."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ReleaseOptions:
    """`map` is one of `MAPS`, fitted on `public` items. `anchor` says where the release's anchor is."""

    map: str | None = None
    anchor: str | Path | None = None
    public: str | Path | None = None
    # Fields of WriteOptions that override the author's even where they hold their default.
    explicit: tuple[str, ...] = field(default=(), compare=False)


DEFAULT_RELEASE = ReleaseOptions()
