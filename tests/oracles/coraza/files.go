package main

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	coreruleset "github.com/corazawaf/coraza-coreruleset/v4"
)

// The folder under which HAPTIC stages files with relative names.
const stagedRoot = "/etc/haproxy"

// hubFS holds the staged files by name. The embedded rule set comes first, and there is no disk.
type hubFS map[string]string

func newHubFS(files map[string]string) hubFS {
	staged := hubFS{}
	for name, text := range files {
		if !path.IsAbs(name) {
			name = path.Join(stagedRoot, name)
		}
		staged[path.Clean(name)] = text
	}
	return staged
}

func (hubFS) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (staged hubFS) ReadFile(name string) ([]byte, error) {
	if text, err := fs.ReadFile(coreruleset.FS, name); err == nil {
		return text, nil
	}
	if text, ok := staged[path.Clean(name)]; ok {
		return []byte(text), nil
	}
	_, err := staged.Open(name)
	return nil, err
}

// Glob fails without a match, because the hub refuses what Coraza only warns about.
func (staged hubFS) Glob(pattern string) ([]string, error) {
	matches, err := fs.Glob(coreruleset.FS, pattern)
	if err != nil || len(matches) > 0 {
		return matches, err
	}
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		if matched, _ := path.Match(path.Clean(pattern), name); matched {
			matches = append(matches, name)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %q", pattern)
	}
	return matches, nil
}
