"""Make a ready pipeline folder."""

from pathlib import Path

from leaklab.files.paths import user_path


def init(folder: str | Path, *, profile: str = "quick") -> Path:
    """Makes a pipeline folder, and returns its full path. Where git is installed it becomes a repository.

    Args:
        folder: it may hold other files, such as a benchmark. None is overwritten or committed.
        profile: the name in conf/profile/ that it starts on.
    """
    from leaklab.pipeline.creating import create_project

    create_project(user_path(folder), profile)
    return user_path(folder).absolute()
