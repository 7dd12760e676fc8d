package vetbox

import "fmt"

// A Level says how much a line of the log matters.
type Level uint8

const (
	// LevelDebug is detail for the plugin's author.
	LevelDebug Level = iota
	// LevelInfo is a step worth knowing of.
	LevelInfo
	// LevelWarn is something odd that did not stop the check.
	LevelWarn
	// LevelError is something that went wrong in the plugin.
	LevelError
)

func (l Level) String() string {
	return [...]string{"debug", "info", "warn", "error"}[min(l, LevelError)]
}

// Logf adds a line to the call's log. `vetbox plugin test` shows it, and so does the server at
// level trace. In native tests it goes to standard error.
func Logf(level Level, format string, args ...any) {
	writeLog(min(level, LevelError), fmt.Sprintf(format, args...))
}
