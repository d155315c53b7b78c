"""Two files are due each day."""

from typing import Any


def process(last_values: Any, folder: Any, partition_id: str) -> tuple[str, str]:
    paths = folder.list_paths_in_partition()
    if not paths:
        return "ERROR", f"no file came on {partition_id}"
    if len(paths) == 1:
        return "WARNING", f"only {paths[0]} came"
    return "OK", f"{len(paths)} files came"
