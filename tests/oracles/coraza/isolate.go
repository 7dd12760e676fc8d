package main

import (
	"errors"
	"net/http"
	"os"
	"unsafe"

	"github.com/corazawaf/coraza/v3/experimental/plugins"
	"github.com/corazawaf/coraza/v3/experimental/plugins/plugintypes"
)

// Coraza has no public way to empty its cache or to wrap a directive, so these two are linked by
// name. Check them, and directiveOptions, when changing its version.

//go:linkname resetCache github.com/corazawaf/coraza/v3/internal/memoize.Reset
func resetCache()

//go:linkname directives github.com/corazawaf/coraza/v3/internal/seclang.directivesMap
var directives map[string]func(*directiveOptions) error

// directiveOptions has the layout of the first fields of Coraza's DirectiveOptions.
type directiveOptions struct {
	_        unsafe.Pointer
	_        string
	argument string
}

// isolate keeps directives from opening logs and connections, and the host from deciding verdicts.
func isolate() error {
	// The https writer stays: while loading, it only parses its URL.
	for _, name := range []string{"serial", "concurrent", "syslog"} {
		plugins.RegisterAuditLogWriter(name, func() plugintypes.AuditLogWriter { return noLog{} })
	}
	replaceArgument("secdebuglog", "/dev/stderr")
	replaceArgument("secuploaddir", os.TempDir())
	http.DefaultTransport = noNetwork{}
	// Operators also look for their files under the working directory.
	return os.Chdir("/")
}

func replaceArgument(name, harmless string) {
	directive := directives[name]
	directives[name] = func(options *directiveOptions) error {
		if options.argument != "" {
			options.argument = harmless
		}
		return directive(options)
	}
}

type noLog struct{}

func (noLog) Init(plugintypes.AuditLogConfig) error { return nil }
func (noLog) Write(plugintypes.AuditLog) error      { return nil }
func (noLog) Close() error                          { return nil }

// noNetwork answers the remote references of JSON schemas.
type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("the oracle opens no connections")
}
