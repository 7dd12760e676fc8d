"""Write a vetbox validator in Python: one function, named `validate`, in `plugin.py`.

>>> import re
>>> def validate(request: Request, report: Report) -> None:
...     for file in request.files:
...         for tab in re.finditer("\\t", file.text):
...             report.error(file, tab.span(), "no-tabs/tab", "this line has a tab", help="use spaces")

Unit tests run natively, with no Wasm build:

>>> Request([File("a.txt", "é\\tb")]).run(validate).lines()
['a.txt:1:2: error[no-tabs/tab]: this line has a tab (help: use spaces)']

The standard `logging` module writes to the call's log.
"""

from ._failure import PluginError
from ._file import File, Position
from ._report import MAX_FINDINGS_PER_FILE, Diagnostic, Place, Report, Severity
from ._request import DataFile, Request, Validator

__all__ = [
    "MAX_FINDINGS_PER_FILE",
    "DataFile",
    "Diagnostic",
    "File",
    "Place",
    "PluginError",
    "Position",
    "Report",
    "Request",
    "Severity",
    "Validator",
]
