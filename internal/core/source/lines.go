package source

import (
	"os"
	"sort"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	maxFileSize   = 16 << 20
)

// lines is a text with the line breaks that Clang sees in it: LF, CRLF and CR.
type lines struct {
	text   string
	starts []int
}

func splitLines(text string) lines {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, i+1)
		}
	}
	return lines{text, starts}
}

func (l lines) count() int { return len(l.starts) }

// lineAt returns the number, from 1, of the line that holds a byte.
func (l lines) lineAt(offset int) int { return sort.SearchInts(l.starts, offset+1) }

// end returns the offset just past a line's break.
func (l lines) end(number int) int {
	if number < l.count() {
		return l.starts[number]
	}
	return len(l.text)
}

// line returns a line without its break, and nothing if there is no such line.
func (l lines) line(number int) string {
	if number < 1 || number > l.count() {
		return ""
	}
	return strings.Clone(strings.TrimRight(l.text[l.starts[number-1]:l.end(number)], "\r\n"))
}

// statFile refuses what could block or never end, such as a pipe that a #line directive names.
func statFile(path string) (os.FileInfo, bool) {
	info, err := os.Stat(path)
	return info, err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= maxFileSize
}

func readFile(path string) (string, bool) {
	if _, ok := statFile(path); !ok {
		return "", false
	}
	content, err := os.ReadFile(path)
	return string(content), err == nil
}
