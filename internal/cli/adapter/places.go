package adapter

import (
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// A pathMap gives, for directories here, their names on the editor's machine, which may run Windows.
type pathMap map[string]string

func (m pathMap) toEditor(path string) string {
	longest, mapped := -1, path
	for here, there := range m {
		if rest, ok := strings.CutPrefix(path, asDirectory(here)); ok && len(here) > longest {
			if longest, mapped = len(here), asDirectory(there)+rest; isWindows(there) {
				mapped = strings.ReplaceAll(mapped, "/", `\`)
			}
		}
	}
	return mapped
}

func (m pathMap) fromEditor(path string) string {
	longest, mapped, slashed := -1, path, strings.ReplaceAll(path, `\`, "/")
	for here, there := range m {
		prefix := asDirectory(there)
		start := slashed[:min(len(prefix), len(slashed))]
		if (start == prefix || isWindows(there) && strings.EqualFold(start, prefix)) && len(there) > longest {
			longest, mapped = len(there), asDirectory(here)+slashed[len(prefix):]
		}
	}
	return mapped
}

func asDirectory(path string) string {
	return strings.TrimRight(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}
func isWindows(path string) bool { return !strings.HasPrefix(path, "/") }

func (s *server) source(file string) *dap.Source {
	if !filepath.IsAbs(file) {
		return nil
	}
	return &dap.Source{Name: filepath.Base(file), Path: s.paths.toEditor(file)}
}

func (s *server) lineOut(line int) int { return line - 1 + origin(s.client.LinesStartAt1) }
func (s *server) lineIn(line int) int  { return line + 1 - origin(s.client.LinesStartAt1) }

func origin(startsAt1 bool) int {
	if startsAt1 {
		return 1
	}
	return 0
}

// column counts what comes before a place in its line as the protocol does, in UTF-16 code units. The compiler counts bytes.
func column(stop *target.Stop, at api.Frame) int {
	before := max(at.Column-1, 0)
	lines, _ := stop.Service.Source(at.File)
	line, err := numbered(lines, at.Line, "line")
	if err != nil || before > len(line) {
		return before
	}
	return len(utf16.Encode([]rune(line[:before])))
}
