import logging
import time

from vetbox import Report, Request

log = logging.getLogger(__name__)


def validate(request: Request, report: Report) -> None:
    for file in request.files:
        for start, line in file.lines():
            word = line.rpartition(" ")[2]
            at, end = start + len(line) - len(word), start + len(line)
            match word:
                case "span":
                    report.error(file, (at, end), "conformance/span", f"'{line}'", help="é")
                case "point":
                    report.warning(file, at, "conformance/point", "here", hide_source=True)
                case "settings":
                    report.warning(file, None, "conformance/settings", request.settings["greeting"])
                case "data":
                    for data in request.data_files.values():
                        message = f"{request.staged_name(data.path)} has {data.size} bytes"
                        report.warning(data.read(), 99, "conformance/data", message)
                case "decline":
                    report.decline(file)
                case "log":
                    log.info("logged %s", "é")
                case "crash":
                    raise ValueError("on purpose")
                case "late":
                    year, host = time.strptime("2024", "%Y").tm_year, "é".encode("idna").decode("utf-8-sig")
                    report.warning(file, None, "conformance/late", f"{year} {host}")
