package main

import (
	"fmt"
	"slices"
	"testing"

	"vetbox"
)

func check(t *testing.T, text string, want ...string) {
	t.Helper()
	report, err := vetbox.NewRequest().WithFile("app.env", text).Run(validate)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, found := range report.Diagnostics() {
		got = append(got, fmt.Sprintf("%d: %s", found.Start.Line, found.Message))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARepeatedKeyIsAnError(t *testing.T) {
	check(t, "A=1\nB=2\nA=3\n", "3: 'A' is set twice")
}

func TestCommentsSetNothing(t *testing.T) {
	check(t, "# A=1\n# A=2\n")
}
