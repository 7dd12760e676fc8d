package vetbox

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func positions(text string, offsets ...int) (found []Position) {
	file := NewFile("f", text)
	for _, offset := range offsets {
		found = append(found, file.Position(offset))
	}
	return found
}

func TestColumnsCountCharactersInAnyOrderOfLookup(t *testing.T) {
	equal(t, positions("aé€b\nc", 6, 1, 3, 8, 0), []Position{{1, 4}, {1, 2}, {1, 3}, {2, 1}, {1, 1}})
}

func TestAByteOrderMarkTakesNoColumn(t *testing.T) {
	equal(t, positions("\ufeffab", 0, 3, 4), []Position{{1, 1}, {1, 1}, {1, 2}})
}

func TestStrayOffsetsArePulledBack(t *testing.T) {
	equal(t, positions("é\n", 1, 99, -1), []Position{{1, 1}, {2, 1}, {1, 1}})
	equal(t, positions("", 5), []Position{{1, 1}})
}

func TestLinesComeWithOffsetsAndWithoutEndings(t *testing.T) {
	var lines []string
	for offset, line := range NewFile("f", "\ufeffa\r\n\nb").Lines() {
		lines = append(lines, fmt.Sprint(offset, ":", line))
	}
	equal(t, lines, []string{"3:a", "6:", "7:b"})
}

func TestPlacesBecomePositions(t *testing.T) {
	file, report := NewFile("f", "ab\ncd"), &Report{}
	first := report.Error(file, Range(3, 5), "c", "range").WithHelp("h").HideSource()
	second := report.Warning(file, At(1), "c", "offset")
	report.Error(file, WholeFile(), "c", "whole")
	report.Decline(file)
	equal(t, report.Lines(), []string{
		"f:2:1: error[c]: range (help: h)", "f:1:2: warning[c]: offset", "f:0:0: error[c]: whole",
	})
	equal(t, []Position{first.End, second.End}, []Position{{2, 3}, {}})
	equal(t, []bool{first.SourceHidden, second.SourceHidden}, []bool{true, false})
	equal(t, report.Declined(), []string{"f"})
}

func TestAFloodOfWarningsIsCountedAndHidesNoError(t *testing.T) {
	report, _ := NewRequest().WithFile("f", "x").Run(func(request *Request, report *Report) error {
		for range MaxFindingsPerFile + 7 {
			report.Warning(request.Files()[0], At(0), "c", "w").HideSource()
		}
		report.Error(request.Files()[0], At(0), "c", "e")
		return nil
	})
	equal(t, report.Lines()[MaxFindingsPerFile:], []string{
		"f:1:1: error[c]: e", "f:0:0: warning[vetbox/too-many-findings]: 7 more warnings were left out",
	})
}

func TestDataFilesAreSortedAndFoundByExactPath(t *testing.T) {
	request := NewRequest().WithDataFile("b", "é").WithDataFile("a/x", "1")
	equal(t, request.DataFiles()[0].Path(), "a/x")
	file, _ := request.DataFile("b")
	equal(t, []any{file.Load().Text(), file.Size()}, []any{"é", 2})
	_, found := request.DataFile("x")
	equal(t, found, false)
}

func TestStagedNamesJoinRelativePathsOnly(t *testing.T) {
	request := NewRequest().WithStagedRoot("/etc/haproxy/")
	equal(t, request.StagedName("general/a.conf"), "/etc/haproxy/general/a.conf")
	equal(t, request.StagedName("/opt//a.conf"), "/opt/a.conf")
	equal(t, NewRequest().StagedName("./a"), "a")
}

func TestSettingsKeepDefaultsAndNameTheirFaults(t *testing.T) {
	settings := struct{ A, B int }{1, 2}
	equal(t, NewRequest().Settings(&settings), nil)
	equal(t, NewRequest().WithSettings(`{"b":3}`).Settings(&settings), nil)
	equal(t, settings, struct{ A, B int }{1, 3})
	err := NewRequest().WithSettings(`{"a":"x"}`).Settings(&settings)
	equal(t, strings.HasPrefix(err.Error(), "its settings are wrong: "), true)
}

func TestFailuresSayWhatAndWhere(t *testing.T) {
	for pattern, validate := range map[string]Validator{
		`call vetbox.Export from init`: nil,
		`^no schema$`:                  func(*Request, *Report) error { return errors.New("no schema") },
		`^panicked at \S+_test.go:\d+: runtime error: index out of range \[0\] with length 0$`: func(r *Request, _ *Report) error {
			return errors.New(r.Files()[0].Path())
		},
		`^panicked at \S+regexp.go:\d+: regexp: .* \(called from \S+_test.go:\d+\)$`: func(*Request, *Report) error {
			return errors.New(regexp.MustCompile("(").String())
		},
	} {
		Export(validate)
		if _, err := runExported(NewRequest()); !regexp.MustCompile(pattern).MatchString(fmt.Sprint(err)) {
			t.Errorf("%v does not match %s", err, pattern)
		}
	}
}
