package vetbox

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Request is one call's input.
type Request struct {
	files      []*File
	settings   string
	stagedRoot string
	dataFiles  []*DataFile
	// Whether the host has yet to be asked for the data files.
	unlisted bool
}

// Files returns the files to check.
func (r *Request) Files() []*File { return r.files }

// Settings decodes the operator's settings into target, as [json.Unmarshal] does. Fields that the
// operator did not set keep their values, so fill target with the defaults first.
func (r *Request) Settings(target any) error {
	if err := json.Unmarshal([]byte(r.settings), target); err != nil {
		return fmt.Errorf("its settings are wrong: %w", err)
	}
	return nil
}

// StagedRoot returns the folder under which configs know relative data files, or "".
func (r *Request) StagedRoot() string { return r.stagedRoot }

// StagedName returns the one name by which a config can refer to the file with this label.
func (r *Request) StagedName(label string) string {
	if path.IsAbs(label) {
		return path.Clean(label)
	}
	return path.Join(r.stagedRoot, label)
}

// DataFiles returns the data files that the manifest's data_files globs match, sorted by path.
//
// `vetbox check` splits a run into batches and lists the other batches' files here, so look in both
// [Request.Files] and this list for definitions that apply everywhere.
func (r *Request) DataFiles() []*DataFile {
	if r.unlisted {
		r.dataFiles, r.unlisted = listDataFiles(), false
	}
	return r.dataFiles
}

// DataFile returns the data file with exactly this path, and whether there is one.
func (r *Request) DataFile(path string) (*DataFile, bool) {
	if index, found := r.searchDataFiles(path); found {
		return r.dataFiles[index], true
	}
	return nil, false
}

func (r *Request) searchDataFiles(path string) (int, bool) {
	return slices.BinarySearchFunc(r.DataFiles(), path, func(file *DataFile, path string) int {
		return strings.Compare(file.path, path)
	})
}

// NewRequest returns an empty request, for tests. Fill it with the With methods, then call
// [Request.Run].
func NewRequest() *Request { return &Request{settings: "{}"} }

// WithFile adds a file to check.
func (r *Request) WithFile(path, text string) *Request {
	r.files = append(r.files, NewFile(path, text))
	return r
}

// WithDataFile adds a data file.
func (r *Request) WithDataFile(path, text string) *Request {
	index, _ := r.searchDataFiles(path)
	r.dataFiles = slices.Insert(r.dataFiles, index, &DataFile{path, len(text), NewFile(path, text)})
	return r
}

// WithSettings sets the settings, from a JSON object.
func (r *Request) WithSettings(object string) *Request {
	r.settings = object
	return r
}

// WithStagedRoot sets the staged root.
func (r *Request) WithStagedRoot(root string) *Request {
	r.stagedRoot = root
	return r
}

// Run runs a plugin's function on this request, as the sandbox would.
func (r *Request) Run(validate Validator) (*Report, error) {
	report := &Report{}
	if err := validate(r, report); err != nil {
		return nil, err
	}
	report.finish()
	return report, nil
}

// A DataFile is a file that configs may refer to. Its text is fetched only when asked for.
type DataFile struct {
	path   string
	size   int
	loaded *File
}

// Path returns the label that the caller gave the file.
func (d *DataFile) Path() string { return d.path }

// Size returns the length of its text, in bytes.
func (d *DataFile) Size() int { return d.size }

// Load returns the file, which is read once and kept for the rest of the call.
func (d *DataFile) Load() *File {
	d.loaded = d.Read()
	return d.loaded
}

// Read returns the file without keeping it, for scanning many files in little memory.
func (d *DataFile) Read() *File {
	if d.loaded != nil {
		return d.loaded
	}
	return NewFile(d.path, readDataFile(d.path, d.size))
}
