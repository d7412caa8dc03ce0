// Package terminal is the debugger's command line, which follows GDB's.
package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"clinic/internal/cli/launcher"
	"clinic/internal/cli/target"
	"clinic/internal/core/finding"
	"clinic/internal/report"
	"clinic/internal/report/text"
	"clinic/internal/sys/process"
	"clinic/internal/sys/stdio"
	"clinic/internal/tool/debug/api"
)

const prompt = "(clinic) "

// Script holds the commands that come before those of standard input.
type Script struct {
	Files    []string
	Commands []string // after the files
	Batch    bool     // standard input has no commands, and is the program's
}

// A debugger runs one command at a time. One that moves the program returns when it has stopped or ended.
type debugger struct {
	target   *target.Target
	debuggee launcher.Debuggee
	out      io.Writer
	printer  text.Printer

	interrupts chan os.Signal
	endings    chan os.Signal
	ending     os.Signal // the one that came, or nil
	quitting   bool

	input       string // the file that the program reads, or empty
	nesting     int    // of the files of commands in progress
	repeat      string // what an empty line means
	depth       int    // of the selected frame
	listed      listing
	displays    []display
	lastDisplay int
}

// Run debugs a program, and returns the status to exit with. It talks on the debuggee's Stderr.
func Run(debuggee launcher.Debuggee, script Script) (int, error) {
	for _, path := range script.Files {
		if _, err := os.Stat(path); err != nil {
			return 0, fmt.Errorf("cannot read the commands: %w", err)
		}
	}
	d := newDebugger(debuggee)
	signal.Notify(d.interrupts, os.Interrupt)
	process.Catch(d.endings, process.Hangup, process.Quit, process.Terminate)
	process.SurviveBrokenPipes() // the program must still be ended properly

	interactive := !script.Batch && stdio.IsTerminal(os.Stdin)
	if interactive || script.Batch {
		d.debuggee.Stdin = os.Stdin
	}
	var user reader = newStream(os.Stdin)
	if interactive {
		editor, err := d.newEditor()
		if err != nil {
			return 0, err
		}
		defer editor.close()
		user = editor
		d.say("Type 'run' to start the program, or 'help' for the commands.")
	}
	for _, path := range script.Files {
		d.complain(d.source(path))
	}
	d.obey(newStream(strings.NewReader(strings.Join(script.Commands, "\n"))), "")
	if !script.Batch {
		d.obey(user, "")
	}
	d.target.Kill()
	if d.ending != nil {
		return process.StatusAfter(d.ending), nil
	}
	return d.target.Status(), nil
}

func newDebugger(debuggee launcher.Debuggee) *debugger {
	return &debugger{
		target:     target.New(),
		debuggee:   debuggee,
		out:        debuggee.Stderr,
		printer:    report.NewPrinter(debuggee.Options, debuggee.Stderr),
		interrupts: make(chan os.Signal, 1),
		endings:    make(chan os.Signal, 1),
	}
}

// obey runs commands until there are no more. file names their file, if they have one.
func (d *debugger) obey(commands reader, file string) {
	_, typed := commands.(*editor)
	for number := 1; !d.quitting; number++ {
		if typed && len(d.interrupts) > 0 {
			<-d.interrupts // it was meant for the last command
		}
		line, err := d.read(commands)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				d.complain(fmt.Errorf("cannot read the commands: %w", err))
			}
			return
		}
		line = strings.TrimSpace(line)
		if line == "" && typed {
			line = d.repeat
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if !typed {
			d.say("%s%s", prompt, line)
		}
		if err = d.execute(line); err != nil && file != "" {
			err = fmt.Errorf("%s:%d: %w", file, number, err)
		}
		d.complain(err)
	}
}

// read waits for a line, or for a signal that ends the debugger.
func (d *debugger) read(commands reader) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := commands.readLine()
		done <- result{line, err}
	}()
	select {
	case r := <-done:
		return r.line, r.err
	case s := <-d.endings:
		d.end(s)
		return "", io.EOF
	}
}

func (d *debugger) end(s os.Signal) {
	d.quitting = true
	d.ending = s
}

func (d *debugger) execute(line string) error {
	d.repeat = ""
	name, arguments := splitCommand(line)
	found, err := lookUp(commands(), name, "command")
	if err != nil {
		return fmt.Errorf("%w; 'help' lists the commands", err)
	}
	if found.arguments == "" && arguments != "" {
		return fmt.Errorf("'%s' takes no arguments", found.name)
	}
	if err := found.run(d, arguments); err != nil {
		return err
	}
	if found.repeats {
		d.repeat = found.name
	}
	return nil
}

func (d *debugger) source(path string) error {
	const deepest = 16
	if path == "" {
		return errors.New("name the file of commands")
	}
	if d.nesting == deepest {
		return fmt.Errorf("files of commands are nested %d deep", deepest)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	d.nesting++
	d.obey(newStream(file), path)
	d.nesting--
	return nil
}

func (d *debugger) quit(string) error {
	d.quitting = true
	return nil
}

// say prints one line. Whatever it holds of the program's text cannot control the terminal.
func (d *debugger) say(format string, arguments ...any) {
	_, _ = fmt.Fprintln(d.out, text.Escape(fmt.Sprintf(format, arguments...)))
}

func (d *debugger) sayAll(lines []string) {
	for _, line := range lines {
		d.say("%s", line)
	}
}

func (d *debugger) headline(at api.Frame, label, message string) {
	_, _ = io.WriteString(d.out, d.printer.Headline(finding.Frame{File: at.File, Line: at.Line, Column: at.Column}, label, message))
}

func (d *debugger) complain(err error) {
	if errors.Is(err, target.ErrNotRunning) {
		err = fmt.Errorf("%w: 'run' starts it", err)
	}
	if err != nil {
		d.headline(api.Frame{}, string(finding.Error), err.Error())
	}
}

func (d *debugger) position(file string, line int) string {
	return d.printer.Position(finding.Frame{File: file, Line: line}, 0)
}
