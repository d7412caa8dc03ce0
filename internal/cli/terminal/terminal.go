// Package terminal is the debugger's command line, whose commands follow GDB's.
//
// It only translates: a command from the table in table.go becomes calls of package target, or of the api.Service
// of the stopped process, and their results become lines of text.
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
	"clinic/internal/report"
	"clinic/internal/report/text"
	"clinic/internal/sys/process"
	"clinic/internal/sys/stdio"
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

	interrupts chan os.Signal // Ctrl-C, which stops a kernel
	endings    chan os.Signal // the signals that end the debugger
	ending     os.Signal      // the one of those that came, or nil
	quitting   bool

	commands *commandSource
	lists    map[*target.Point][]string // what "commands" has given each point
	queued   queue

	input       string // the file that the program reads, or empty
	nesting     int    // how many files of commands are being read
	repeat      string // the command that an empty line runs
	depth       int    // of the selected frame
	listed      listing
	displays    []display
	lastDisplay int // the highest number that a display has been given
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
		d.printError(d.source(path))
	}
	d.runCommands(newStream(strings.NewReader(strings.Join(script.Commands, "\n"))), "")
	if !script.Batch {
		d.runCommands(user, "")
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
		commands:   &commandSource{reader: new(queue)},
		lists:      map[*target.Point][]string{},
		interrupts: make(chan os.Signal, 1),
		endings:    make(chan os.Signal, 1),
	}
}

// A commandSource is where commands are being read from.
type commandSource struct {
	reader
	echoed bool // its lines are printed, so that the output reads like a session at the prompt
	number int  // of the last line that was read
}

// runCommands runs commands until there are no more. If they come from a file, errors name it and the line.
func (d *debugger) runCommands(commands reader, file string) {
	_, typed := commands.(*editor)
	defer func(outer *commandSource) { d.commands = outer }(d.commands)
	d.commands = &commandSource{reader: commands, echoed: !typed}
	for !d.quitting {
		if typed && len(d.interrupts) > 0 {
			<-d.interrupts // it was meant for the last command
		}
		line, err := d.readCommand(prompt)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				d.printError(fmt.Errorf("cannot read the commands: %w", err))
			}
			return
		}
		if line == "" && typed {
			line = d.repeat
		}
		if line == "" {
			continue
		}
		number := d.commands.number
		err = d.execute(line)
		if err != nil && file != "" {
			err = fmt.Errorf("%s:%d: %w", file, number, err)
		}
		d.printError(err)
		d.runQueued()
	}
}

// readCommand returns the next line that is no comment, without the blanks around it.
func (d *debugger) readCommand(prompt string) (string, error) {
	for {
		line, err := d.read(prompt)
		d.commands.number++
		line = strings.TrimSpace(line)
		if err == nil && strings.HasPrefix(line, "#") {
			continue
		}
		if line != "" && d.commands.echoed {
			d.say("%s%s", prompt, line)
		}
		return line, err
	}
}

// read waits for a line, or for a signal that ends the debugger.
func (d *debugger) read(prompt string) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func(commands reader) {
		line, err := commands.readLine(prompt)
		done <- result{line, err}
	}(d.commands)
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
	const maxNesting = 16
	if path == "" {
		return errors.New("name the file of commands")
	}
	if d.nesting == maxNesting {
		return fmt.Errorf("files of commands are nested %d deep", maxNesting)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	d.nesting++
	d.runCommands(newStream(file), path)
	d.nesting--
	return nil
}

func (d *debugger) quit(string) error {
	d.quitting = true
	return nil
}
