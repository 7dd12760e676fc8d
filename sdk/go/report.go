package vetbox

import (
	"fmt"
	"maps"
	"slices"
)

// MaxFindingsPerFile is how many errors, and how many warnings, a file keeps. One further finding
// counts the rest.
const MaxFindingsPerFile = 5000

// A Severity says whether a finding blocks the file.
type Severity uint8

const (
	// Error means that the file must not be deployed.
	Error Severity = iota
	// Warning means that the file works, but almost surely not as its author meant.
	Warning
)

func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// A Place says where a finding belongs. Make one with [Range], [At] or [WholeFile].
type Place struct {
	start, end int
	inText     bool
}

// Range is the text from the byte offset start to just before end.
func Range(start, end int) Place { return Place{start, end, true} }

// At is the point before the byte at offset.
func At(offset int) Place { return Range(offset, offset) }

// WholeFile is the place of a finding that belongs to no line.
func WholeFile() Place { return Place{} }

// A Diagnostic is one finding.
type Diagnostic struct {
	Severity Severity
	// Path names the file that it is in.
	Path string
	// Start is zero for the whole file.
	Start Position
	// End is just past its last character, or zero if it has no extent.
	End Position
	// Code is the rule's stable name, such as "no-tabs/tab".
	Code string
	// Message says what is wrong, on one line.
	Message string
	// Help says how to mend it, and may be empty.
	Help string
	// SourceHidden asks reports to keep the source line out of sight.
	SourceHidden bool
}

// WithHelp says how to mend the fault.
func (d *Diagnostic) WithHelp(help string) *Diagnostic {
	d.Help = help
	return d
}

// HideSource keeps the source line out of reports, because it may hold a secret.
func (d *Diagnostic) HideSource() *Diagnostic {
	d.SourceHidden = true
	return d
}

func (d *Diagnostic) String() string {
	line := fmt.Sprintf("%s:%d:%d: %s[%s]: %s", d.Path, d.Start.Line, d.Start.Column, d.Severity, d.Code, d.Message)
	if d.Help != "" {
		line += " (help: " + d.Help + ")"
	}
	return line
}

// A Report holds the findings of one call. The zero value is empty and ready to use.
type Report struct {
	diagnostics []*Diagnostic
	declined    []string
	// How many errors and warnings each file has had, kept or not.
	counts map[string][2]int
}

// Error reports a fault that must block the file.
func (r *Report) Error(file *File, place Place, code, message string) *Diagnostic {
	return r.Add(Error, file, place, code, message)
}

// Warning reports something that works, but almost surely not as its author meant.
func (r *Report) Warning(file *File, place Place, code, message string) *Diagnostic {
	return r.Add(Warning, file, place, code, message)
}

// Add reports a finding whose severity is decided at run time.
func (r *Report) Add(severity Severity, file *File, place Place, code, message string) *Diagnostic {
	if r.counts == nil {
		r.counts = map[string][2]int{}
	}
	counts := r.counts[file.path]
	counts[severity]++
	r.counts[file.path] = counts

	found := &Diagnostic{Severity: severity, Path: file.path, Code: code, Message: message}
	if counts[severity] > MaxFindingsPerFile {
		return found
	}
	if place.inText {
		found.Start = file.Position(place.start)
	}
	if place.end > place.start {
		found.End = file.Position(place.end)
	}
	r.diagnostics = append(r.diagnostics, found)
	return found
}

// Decline says that a file is not this plugin's business, so that it does not count as checked.
func (r *Report) Decline(file *File) {
	r.declined = append(r.declined, file.path)
}

// Diagnostics returns the findings, in the order they were reported.
func (r *Report) Diagnostics() []*Diagnostic { return r.diagnostics }

// Declined returns the paths of the declined files.
func (r *Report) Declined() []string { return r.declined }

// Lines returns each finding as one line of text, for assertions.
func (r *Report) Lines() []string {
	lines := make([]string, len(r.diagnostics))
	for i, found := range r.diagnostics {
		lines[i] = found.String()
	}
	return lines
}

// finish accounts for the findings that were over the limit.
func (r *Report) finish() {
	for _, path := range slices.Sorted(maps.Keys(r.counts)) {
		for index, count := range r.counts[path] {
			if severity := Severity(index); count > MaxFindingsPerFile {
				message := fmt.Sprintf("%d more %ss were left out", count-MaxFindingsPerFile, severity)
				r.diagnostics = append(r.diagnostics,
					&Diagnostic{Severity: severity, Path: path, Code: "vetbox/too-many-findings", Message: message})
			}
		}
	}
	r.counts = nil
}
