package main

import (
	"strings"

	"vetbox"
)

func init() { vetbox.Export(validate) }

func main() {} // The toolchain wants one. It never runs.

func validate(request *vetbox.Request, report *vetbox.Report) error {
	for _, file := range request.Files() {
		seen := map[string]bool{}
		for at, line := range file.Lines() {
			key, _, found := strings.Cut(line, "=")
			if !found || strings.HasPrefix(strings.TrimSpace(key), "#") {
				continue
			}
			if seen[key] {
				report.Error(file, vetbox.Range(at, at+len(key)), "plugin-name/duplicate-key", "'"+key+"' is set twice").
					WithHelp("remove one of the two lines")
			}
			seen[key] = true
		}
	}
	return nil
}
