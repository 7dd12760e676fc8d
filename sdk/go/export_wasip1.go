package vetbox

// The export of the world, from the interfaces `plugin` and `types` in wit/validator.wit.

import (
	"structs"
	"unsafe"
)

type wireFile struct {
	_             structs.HostLayout
	path, content wireString
}

type wirePosition struct {
	_            structs.HostLayout
	line, column uint32
}

type wireDiagnostic struct {
	_             structs.HostLayout
	severity      Severity
	path          wireString
	start         wirePosition
	end           wireOption[wirePosition]
	code, message wireString
	help          wireOption[wireString]
	hideSource    bool
}

// The two cases of result<report, string>, which share a size.
type (
	wireSuccess struct {
		_           structs.HostLayout
		failed      bool
		diagnostics wireList[wireDiagnostic]
		declined    wireList[wireString]
	}
	wireFailure struct {
		_       structs.HostLayout
		failed  bool
		message wireString
		_       [2]uint32
	}
)

// The parameters are the fields of the record `request`, flattened.
//
//go:wasmexport vetbox:validator/plugin@1.0.0#validate
func validate(files, fileCount, settings, settingsLength, hasRoot, root, rootLength uint32) uint32 {
	request := &Request{settings: wireString{address: settings, length: settingsLength}.lift(), unlisted: true}
	for _, file := range (wireList[wireFile]{address: files, length: fileCount}).items() {
		request.WithFile(file.path.lift(), file.content.lift())
	}
	if hasRoot != 0 {
		request.stagedRoot = wireString{address: root, length: rootLength}.lift()
	}

	resumeCollector()
	report, err := runExported(request)
	if err != nil {
		return retain(unsafe.Pointer(&wireFailure{failed: true, message: lowerString(err.Error())}))
	}
	return retain(unsafe.Pointer(&wireSuccess{
		diagnostics: lowerList(report.diagnostics, lowerDiagnostic),
		declined:    lowerList(report.declined, lowerString),
	}))
}

func lowerDiagnostic(found *Diagnostic) wireDiagnostic {
	return wireDiagnostic{
		severity:   found.Severity,
		path:       lowerString(found.Path),
		start:      lowerPosition(found.Start),
		end:        wireOption[wirePosition]{present: found.End != Position{}, value: lowerPosition(found.End)},
		code:       lowerString(found.Code),
		message:    lowerString(found.Message),
		help:       wireOption[wireString]{present: found.Help != "", value: lowerString(found.Help)},
		hideSource: found.SourceHidden,
	}
}

func lowerPosition(position Position) wirePosition {
	return wirePosition{line: uint32(position.Line), column: uint32(position.Column)}
}
