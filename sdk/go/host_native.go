//go:build !wasip1

package vetbox

import (
	"fmt"
	"os"
)

func listDataFiles() []*DataFile { return nil }

func readDataFile(string, int) string {
	panic("outside the sandbox, data files are made with Request.WithDataFile")
}

func writeLog(level Level, message string) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", level, message)
}
