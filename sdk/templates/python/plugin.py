from vetbox import Report, Request


def validate(request: Request, report: Report) -> None:
    for file in request.files:
        seen: set[str] = set()
        for at, line in file.lines():
            key, equals, _value = line.partition("=")
            if not equals or key.lstrip().startswith("#"):
                continue
            if key in seen:
                report.error(
                    file,
                    (at, at + len(key)),
                    "plugin-name/duplicate-key",
                    f"'{key}' is set twice",
                    help="remove one of the two lines",
                )
            seen.add(key)
