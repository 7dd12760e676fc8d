package main

import (
	"fmt"
	"strings"

	"vetbox"
)

func init() { vetbox.Export(validate) }

func main() {}

var garbage [64][]byte

func validate(request *vetbox.Request, report *vetbox.Report) error {
	for _, file := range request.Files() {
		for start, line := range file.Lines() {
			word := line[strings.LastIndexByte(line, ' ')+1:]
			at, end := start+len(line)-len(word), start+len(line)
			switch word {
			case "span":
				report.Error(file, vetbox.Range(at, end), "conformance/span", "'"+line+"'").WithHelp("é")
			case "point":
				report.Warning(file, vetbox.At(at), "conformance/point", "here").HideSource()
			case "settings":
				var settings map[string]string
				if err := request.Settings(&settings); err != nil {
					return err
				}
				report.Warning(file, vetbox.WholeFile(), "conformance/settings", settings["greeting"])
			case "data":
				for _, data := range request.DataFiles() {
					message := fmt.Sprintf("%s has %d bytes", request.StagedName(data.Path()), data.Size())
					report.Warning(data.Read(), vetbox.At(99), "conformance/data", message)
				}
			case "decline":
				report.Decline(file)
			case "log":
				vetbox.Logf(vetbox.LevelInfo, "logged %s", "é")
			case "crash":
				panic("on purpose")
			case "churn":
				churn()
			}
		}
	}
	return nil
}

// churn allocates twice the memory limit, in blocks of many sizes and on another goroutine.
func churn() {
	done := make(chan bool)
	go func() {
		for i := range 100_000 {
			garbage[i%len(garbage)] = make([]byte, i%4096)
		}
		close(done)
	}()
	<-done
}
