import unittest

from plugin import validate
from vetbox import File, Request


def check(text: str) -> list[str]:
    report = Request([File("app.env", text)]).run(validate)
    return [f"{found.start.line}: {found.message}" for found in report.diagnostics]


class Rules(unittest.TestCase):
    def test_a_repeated_key_is_an_error(self) -> None:
        self.assertEqual(check("A=1\nB=2\nA=3\n"), ["3: 'A' is set twice"])

    def test_comments_set_nothing(self) -> None:
        self.assertEqual(check("# A=1\n# A=2\n"), [])
