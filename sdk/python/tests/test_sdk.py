"""Run from sdk/python with `python3 -m unittest discover -s tests`."""

import doctest
import json
import unittest

import vetbox
from vetbox import MAX_FINDINGS_PER_FILE, File, PluginError, Report, Request
from vetbox._failure import describe


def load_tests(_loader, tests, _pattern):
    tests.addTests(doctest.DocTestSuite(vetbox))
    return tests


def positions(text, *offsets):
    return list(map(File("f", text).position, offsets))


def failure(validate):
    try:
        Request([File("f", "x")]).run(validate)
    except Exception as error:  # noqa: BLE001
        # Without this function's own frame, as in the sandbox.
        return describe(error.with_traceback(error.__traceback__.tb_next))
    raise AssertionError("it did not fail")


class Files(unittest.TestCase):
    def test_columns_count_characters(self):
        self.assertEqual(positions("aé😀b\nc", 3, 1, 5), [(1, 4), (1, 2), (2, 1)])

    def test_a_byte_order_mark_takes_no_column(self):
        self.assertEqual(positions("\ufeffab", 0, 1, 2), [(1, 1), (1, 1), (1, 2)])

    def test_stray_offsets_are_pulled_back(self):
        self.assertEqual(positions("é\n", -1, 99), [(1, 1), (2, 1)])
        self.assertEqual(positions("", 5), [(1, 1)])

    def test_only_a_line_feed_ends_a_line(self):
        self.assertEqual(list(File("f", "\ufeffa\r\n\nb\u2028\rc").lines()), [(1, "a"), (4, ""), (5, "b\u2028\rc")])

    def test_offsets_stay_on_their_line(self):
        file = File("f", "\ufeffab\ncd")
        self.assertEqual([file.offset(*at) for at in [(1, 1), (2, 2), (1, 9), (9, 9), (0, 0)]], [1, 5, 3, 6, 1])


class Reports(unittest.TestCase):
    def test_places_become_positions(self):
        file, report = File("f", "ab\ncd"), Report()
        report.error(file, (3, 5), "c", "range", help="h", hide_source=True)
        report.warning(file, 0, "c", "offset")
        report.error(file, None, "c", "whole")
        report.decline(file)
        expected = ["f:2:1: error[c]: range (help: h)", "f:1:1: warning[c]: offset", "f:0:0: error[c]: whole"]
        self.assertEqual(report.lines(), expected)
        self.assertEqual([found.end for found in report.diagnostics], [(2, 3), None, None])
        self.assertEqual([found.hide_source for found in report.diagnostics], [True, False, False])
        self.assertEqual(report.declined, ["f"])

    def test_a_flood_of_warnings_is_counted_and_hides_no_error(self):
        def flood(request, report):
            for _ in range(MAX_FINDINGS_PER_FILE + 7):
                report.warning(request.files[0], 0, "c", "w")
            report.error(request.files[0], 0, "c", "e")

        self.assertEqual(
            Request([File("f", "x")]).run(flood).lines()[MAX_FINDINGS_PER_FILE:],
            ["f:1:1: error[c]: e", "f:0:0: warning[vetbox/too-many-findings]: 7 more warnings were left out"],
        )


class Requests(unittest.TestCase):
    def test_data_files_are_sorted_and_found_by_exact_path(self):
        found = Request([], data_files=[File("b", "é"), File("a/x", "1")]).data_files
        self.assertEqual(list(found), ["a/x", "b"])
        self.assertEqual((found["b"].load().text, found["b"].size), ("é", 2))
        self.assertIs(found["b"].load(), found["b"].read())

    def test_staged_names_join_relative_paths_only(self):
        request = Request([], staged_root="/etc/haproxy/")
        self.assertEqual(request.staged_name("general/a.conf"), "/etc/haproxy/general/a.conf")
        self.assertEqual(request.staged_name("//opt/a.conf"), "/opt/a.conf")
        self.assertEqual(Request([]).staged_name("./a"), "a")


class Failures(unittest.TestCase):
    def test_an_exception_has_its_message_and_place(self):
        self.assertRegex(failure(lambda request, _: request.settings["n"]), r"^KeyError at \S+test_sdk.py:\d+: 'n'$")

    def test_an_exception_in_a_library_names_the_caller(self):
        self.assertRegex(failure(lambda *_: json.loads("")), r"decoder.py:\d+: Expecting .*test_sdk.py:\d+\)$")

    def test_endless_recursion_is_cut_short(self):
        def recurse(*_):
            recurse()

        self.assertEqual(failure(recurse).count("test_sdk.py"), 6)

    def test_a_plugin_error_is_its_message_alone(self):
        self.assertEqual(describe(PluginError("it has no schema")), "it has no schema")

    def test_wrong_arguments_are_blamed_on_the_caller(self):
        for place, message in [("1", "m"), (1, ValueError())]:
            text = failure(lambda request, report, p=place, m=message: report.error(request.files[0], p, "c", m))
            self.assertRegex(text, r"^TypeError at \S+test_sdk.py:\d+: a finding's ")

    def test_findings_that_would_be_lost_are_a_failure(self):
        def generator(*_):
            yield "finding"

        self.assertIn("not a generator", failure(generator))
        self.assertIn("not a list", failure(lambda *_: ["finding"]))
