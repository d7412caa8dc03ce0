package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/peterh/liner"

	"clinic/internal/core/cache"
	"clinic/internal/sys/stdio"
)

// A reader gives commands, and io.EOF after the last.
type reader interface {
	readLine(prompt string) (string, error)
}

// A stream is a pipe or a file of commands.
type stream struct{ *bufio.Reader }

func newStream(r io.Reader) stream { return stream{bufio.NewReader(r)} }

func (s stream) readLine(string) (string, error) {
	line, err := s.ReadString('\n')
	if line != "" {
		err = nil // the last line need not end in a newline
	}
	return strings.TrimPrefix(line, "\ufeff"), err
}

// An editor reads from the user's terminal, with history and completion.
type editor struct {
	line *liner.State
	// The terminal is in plain mode while the program runs, and in editing mode at the prompt.
	plain, editing liner.ModeApplier
	history        string // the path of its file, or empty
}

func (d *debugger) newEditor() (*editor, error) {
	// Package liner draws on standard output, which belongs to the program. So the program gets the original
	// standard output, and that of this process leads to standard error.
	original, err := stdio.RedirectStdout(d.debuggee.Stderr)
	if err != nil {
		return nil, err
	}
	d.debuggee.Stdout = original
	e := &editor{}
	if e.plain, err = liner.TerminalMode(); err != nil {
		return nil, err
	}
	e.line = liner.NewLiner()
	e.line.SetWordCompleter(d.complete)
	e.line.SetTabCompletionStyle(liner.TabPrints)
	if e.editing, err = liner.TerminalMode(); err != nil {
		return nil, err
	}
	if dir, err := cache.Dir(); err == nil {
		e.history = filepath.Join(dir, "debug-history")
		saved, _ := os.ReadFile(e.history) // there is none at first
		_, _ = e.line.ReadHistory(bytes.NewReader(saved))
	}
	return e, e.plain.ApplyMode()
}

func (e *editor) readLine(prompt string) (string, error) {
	if err := e.editing.ApplyMode(); err != nil {
		return "", err
	}
	line, err := e.line.Prompt(prompt)
	if errors.Is(err, liner.ErrNotTerminalOutput) {
		err = errors.New("standard input is a terminal but standard error is not; pipe the commands in, or use --batch")
	}
	if strings.TrimSpace(line) != "" {
		e.line.AppendHistory(line)
	}
	return line, errors.Join(err, e.plain.ApplyMode())
}

// close restores the terminal and saves the history. A failure to save it is not worth a message.
func (e *editor) close() {
	_ = e.line.Close()
	var history bytes.Buffer
	if _, err := e.line.WriteHistory(&history); err == nil && e.history != "" {
		_ = renameio.WriteFile(e.history, history.Bytes(), 0o600)
	}
}
