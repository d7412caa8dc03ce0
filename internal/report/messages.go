package report

import (
	"errors"
	"strings"

	"clinic/internal/core/fault"
	"clinic/internal/sys/stdio"
)

// Note tells the user something that is no finding. The whole run prints each message once.
func (r *Reporter) Note(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.claim(message) {
		r.note(message)
	}
}

// Failure reports a fault of clinic itself, or a limit that it has met. The run then ends with a status other than 0.
func (r *Reporter) Failure(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	message := err.Error()
	headline, _, _ := strings.Cut(message, "\n") // the stack below it differs each time
	if r.claimed[headline] {
		return
	}
	r.record(entry{Failure: message})
	if !r.claim(headline) {
		return
	}
	if _, isLimit := errors.AsType[fault.LimitError](err); isLimit {
		r.printError(err)
	} else {
		r.print(r.printer.Failure(message))
	}
}

// Refuse says why this process cannot do what it was asked.
func (r *Reporter) Refuse(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record(entry{Refused: true})
	r.printError(err)
}

// Progress shows a line on a terminal in place of the last one. An empty line erases it.
func (r *Reporter) Progress(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if line == r.progress || r.options.PlainTerminal || !stdio.IsTerminal(r.stderr) {
		return
	}
	const eraseLine = "\r\x1b[K"
	r.progress = line
	if line != "" {
		line = "clinic: " + line
	}
	r.print(eraseLine + line)
}
