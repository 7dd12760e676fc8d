package vetbox

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// Enough frames to get from a panic in a library to the plugin's own line.
const shownFrames = 6

// runExported runs the plugin's function, and turns a panic into an error that says where it was.
func runExported(request *Request) (report *Report, err error) {
	if exported == nil {
		return nil, errors.New("it has no entry point: call vetbox.Export from init, because main never runs")
	}
	defer func() {
		if value := recover(); value != nil {
			err = describePanic(value)
		}
	}()
	return request.Run(exported)
}

// describePanic must be called by a deferred function, while the failed frames are still there.
func describePanic(value any) error {
	const ownFrames = 3 // runtime.Callers, this function and the deferred one.
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(ownFrames, counters)])
	var places []string
	for more := true; more && len(places) < shownFrames; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasSuffix(frame.Function, "vetbox.(*Request).Run") {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			places = append(places, fmt.Sprintf("%s:%d", frame.File, frame.Line))
		}
	}
	switch len(places) {
	case 0:
		return fmt.Errorf("panicked: %v", value)
	case 1:
		return fmt.Errorf("panicked at %s: %v", places[0], value)
	default:
		return fmt.Errorf("panicked at %s: %v (called from %s)", places[0], value, strings.Join(places[1:], ", "))
	}
}
