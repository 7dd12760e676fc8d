"""Puts an exception on one line, which is all that the wire has room for."""

import re
from traceback import walk_tb

# Enough frames to get from an exception in a library to the plugin's own line.
_SHOWN_FRAMES = 6
_LONGEST_MESSAGE = 1000
# componentize-py mounts each folder of the import path as /0, /1 and so on.
_MOUNT = re.compile(r"^/\d+/")


class PluginError(Exception):
    """Says that the plugin cannot do its job. The operator sees the message alone, with no traceback."""


def describe(error: BaseException) -> str:
    """The exception's type, message and place, then its callers."""
    if isinstance(error, PluginError):
        return str(error)
    places = [
        f"{_MOUNT.sub('', frame.f_code.co_filename)}:{line}"
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("vetbox.")
    ][::-1]
    if len(places) > _SHOWN_FRAMES:
        # The outermost frames are surely the plugin's own.
        places[_SHOWN_FRAMES // 2 : -_SHOWN_FRAMES // 2] = ["..."]
    text = type(error).__name__
    if places:
        text += f" at {places[0]}"
    if message := str(error):
        text += f": {message[:_LONGEST_MESSAGE]}"
    if places[1:]:
        text += f" (called from {', '.join(places[1:])})"
    return text
