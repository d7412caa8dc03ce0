package report

import (
	"io"

	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress shows a line on a terminal in place of the last one. An empty line takes that away.
func (r *Reporter) Progress(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if line == r.progress || r.options.PlainTerminal || !isTerminal(r.stderr) {
		return
	}
	const eraseLine = "\r\x1b[K"
	if r.progress = line; line != "" {
		line = "clinic: " + line
	}
	r.print(eraseLine + line)
}
