package adapter

import (
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// A pathMap maps directories on this machine to their names on the editor's machine, which may run Windows.
// Where several directories hold a path, the longest one counts. A path that none holds stays as it is.
type pathMap map[string]string

func (m pathMap) toEditor(path string) string {
	mapped := path
	longest := -1
	for here, there := range m {
		rest, ok := strings.CutPrefix(path, asDirectory(here))
		if !ok || len(here) <= longest {
			continue
		}
		longest = len(here)
		mapped = asDirectory(there) + rest
		if isWindows(there) {
			mapped = strings.ReplaceAll(mapped, "/", `\`)
		}
	}
	return mapped
}

func (m pathMap) fromEditor(path string) string {
	slashed := strings.ReplaceAll(path, `\`, "/")
	mapped := path
	longest := -1
	for here, there := range m {
		prefix := asDirectory(there)
		start := slashed[:min(len(prefix), len(slashed))]
		matches := start == prefix || isWindows(there) && strings.EqualFold(start, prefix)
		if matches && len(there) > longest {
			longest = len(there)
			mapped = asDirectory(here) + slashed[len(prefix):]
		}
	}
	return mapped
}

// asDirectory writes a path with forward slashes, and with exactly one at its end.
func asDirectory(path string) string {
	return strings.TrimRight(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}

func isWindows(path string) bool { return !strings.HasPrefix(path, "/") }

// source returns nil for a file that the editor cannot open.
func (s *server) source(file string) *dap.Source {
	if !filepath.IsAbs(file) {
		return nil
	}
	return &dap.Source{Name: filepath.Base(file), Path: s.paths.toEditor(file)}
}

func (s *server) lineToEditor(line int) int   { return line - 1 + origin(s.client.LinesStartAt1) }
func (s *server) lineFromEditor(line int) int { return line + 1 - origin(s.client.LinesStartAt1) }

// origin returns the number of the first line or column, which the editor chooses.
func origin(startsAt1 bool) int {
	if startsAt1 {
		return 1
	}
	return 0
}

// utf16Column returns the column of a frame, from 0.
// The protocol counts UTF-16 code units, while the compiler counts bytes.
func utf16Column(stop *target.Stop, at api.Frame) int {
	before := max(at.Column-1, 0)
	lines, _ := stop.Service.Source(at.File)
	line, err := numbered(lines, at.Line, "line")
	if err != nil || before > len(line) {
		return before
	}
	return len(utf16.Encode([]rune(line[:before])))
}
