package vetbox

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// A Position is a place in a file. Both numbers start at 1; line 0 is the whole file and column 0
// the whole line. Only \n ends a line, and columns count characters.
type Position struct {
	Line, Column int
}

// A File is a file to check, or a data file that has been read.
type File struct {
	path, text string
	// The offset of each line that starts by the offset scanned.
	lineStarts []int
	scanned    int
	// The last lookup, so that many findings on one long line cost linear time.
	lastOffset   int
	lastPosition Position
}

// NewFile returns a file with this label and text.
func NewFile(path, text string) *File {
	return &File{path: path, text: text}
}

// Path returns the label that the caller gave the file.
func (f *File) Path() string { return f.path }

// Text returns the text, with any byte order mark and carriage returns.
func (f *File) Text() string { return f.text }

// Lines yields each line's byte offset and its text, without the line ending or a byte order mark.
func (f *File) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := f.firstCharacter()
		for line := range strings.Lines(f.text[offset:]) {
			if !yield(offset, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				return
			}
			offset += len(line)
		}
	}
}

// Position returns the position of the character that holds the byte at offset, or of the end of
// the text.
func (f *File) Position(offset int) Position {
	offset = min(max(offset, f.firstCharacter()), len(f.text))
	for offset > f.firstCharacter() && offset < len(f.text) && !utf8.RuneStart(f.text[offset]) {
		offset--
	}
	starts := f.startsUpTo(offset)
	line := sort.SearchInts(starts, offset+1)
	column := f.lastPosition.Column
	switch {
	case line != f.lastPosition.Line:
		column = 1 + utf8.RuneCountInString(f.text[starts[line-1]:offset])
	case offset >= f.lastOffset:
		column += utf8.RuneCountInString(f.text[f.lastOffset:offset])
	default:
		column -= utf8.RuneCountInString(f.text[offset:f.lastOffset])
	}
	f.lastOffset, f.lastPosition = offset, Position{line, column}
	return f.lastPosition
}

// startsUpTo returns the offsets of the lines that start by offset, and perhaps of more. Reading no
// further than needed saves fuel.
func (f *File) startsUpTo(offset int) []int {
	if f.lineStarts == nil {
		f.lineStarts = []int{f.firstCharacter()}
	}
	for f.scanned < offset {
		if length := strings.IndexByte(f.text[f.scanned:offset], '\n'); length >= 0 {
			f.scanned += length + 1
			f.lineStarts = append(f.lineStarts, f.scanned)
		} else {
			f.scanned = offset
		}
	}
	return f.lineStarts
}

func (f *File) firstCharacter() int {
	if strings.HasPrefix(f.text, byteOrderMark) {
		return len(byteOrderMark)
	}
	return 0
}
