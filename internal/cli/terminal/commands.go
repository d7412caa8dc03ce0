package terminal

import (
	"fmt"
	"slices"
	"strings"

	"clinic/internal/tool/debug/api"
)

// A command is a row of the table from which lookup, help, completion and the manual all come.
type command struct {
	name      string
	aliases   string // separated by spaces; any unique beginning of the name serves too
	arguments string
	help      string
	run       func(d *debugger, arguments string) error
	words     completer
	repeats   bool // an empty line runs it again
}

type section struct {
	title    string
	commands []command
}

const (
	filterSyntax = "[workitem X Y Z] [hits TEST] [if CONDITION]"
	dumpSyntax   = "[ADDRESS [SIZE]]"
)

func sections() []section {
	return []section{
		{"Running", []command{
			{"run", "r", "[ARGUMENT...] [< FILE]", "Start the program, or start it again. Arguments replace those of the last run", (*debugger).run, fileWords, false},
			{"start", "", "[ARGUMENT...] [< FILE]", "Start the program, and stop where the first kernel starts", (*debugger).start, fileWords, false},
			{"continue", "c cont", "[N]", "Run to the next stop, or the Nth", moves(api.Continue), nil, true},
			{"step", "s", "[N]", "Go to the work-item's next line, into calls", moves(api.StepInto), nil, true},
			{"next", "n", "[N]", "Go to the work-item's next line, over calls", moves(api.StepOver), nil, true},
			{"finish", "fin", "", "Run until the selected frame returns, and show its result", leaves(api.StepOut), nil, true},
			{"advance", "until u", "LOCATION", "Run until this work-item comes to the location", (*debugger).advance, locationWords, false},
			{"detach", "", "", "Let the program run to its end with no more stops", (*debugger).detach, nil, false},
			{"kill", "k", "", "End the program", (*debugger).kill, nil, false},
		}},
		{"Running backwards", []command{
			{"reverse-continue", "rc", "[N]", "Run back to the previous stop in this launch", moves(api.ReverseContinue), nil, true},
			{"reverse-step", "rs", "[N]", "Go to the work-item's previous line, into calls", moves(api.ReverseStepInto), nil, true},
			{"reverse-next", "rn", "[N]", "Go to the work-item's previous line, over calls", moves(api.ReverseStepOver), nil, true},
			{"reverse-finish", "", "", "Go back to the call of the selected frame", leaves(api.ReverseStepOut), nil, true},
		}},
		{"Stopping", []command{
			{"break", "b br", "[LOCATION] " + filterSyntax, "Stop at a location, or at the current line", breaks(false), locationWords, false},
			{"tbreak", "tb", "[LOCATION] " + filterSyntax, "Set a breakpoint that its first stop deletes", breaks(true), locationWords, false},
			{"watch", "wa", "EXPRESSION " + filterSyntax, "Stop when this global or local memory is written", watches(false, true), variableWords, false},
			{"rwatch", "", "EXPRESSION " + filterSyntax, "Stop when this global or local memory is read", watches(true, false), variableWords, false},
			{"awatch", "", "EXPRESSION " + filterSyntax, "Stop when this global or local memory is read or written", watches(true, true), variableWords, false},
			{"catch", "", "[errors|warnings|none]", "Stop at errors (the default), at warnings too, or at no finding", (*debugger).catch, catchWords, false},
			{"condition", "cond", "N [CONDITION]", "Change or remove the condition of breakpoint or watchpoint N", (*debugger).condition, variableWords, false},
			{"ignore", "", "N COUNT", "Pass over the next COUNT hits of breakpoint or watchpoint N", (*debugger).ignore, nil, false},
			{"delete", "d", "[N...]", "Delete these breakpoints and watchpoints, or all", (*debugger).delete, nil, false},
			{"clear", "", "[LOCATION]", "Delete the breakpoints at a location, or at the current line", (*debugger).clear, locationWords, false},
			{"disable", "dis disa", "[N...]", "Switch off these breakpoints and watchpoints, or all", disables(true), nil, false},
			{"enable", "en", "[N...]", "Switch on these breakpoints and watchpoints, or all", disables(false), nil, false},
		}},
		{"Where it stands", []command{
			{"workitem", "wi thread t", "[X [Y [Z]]]", "Give the focus to the work-item with this global ID, in any group, or say which has it", (*debugger).workItem, nil, false},
			{"backtrace", "bt where", "[full]", "Show the calls with their arguments, and with 'full' their variables", (*debugger).backtrace, nil, false},
			{"frame", "f", "[N]", "Select frame N, or show the selected one", (*debugger).selectFrame, nil, false},
			{"up", "", "[N]", "Select the caller's frame", climbs(1), nil, true},
			{"down", "", "[N]", "Select the callee's frame", climbs(-1), nil, true},
			{"list", "l", "[LOCATION[,LAST]|-]", "Show source lines: the next ten, those around a location, a range, or the previous ten", (*debugger).list, locationWords, true},
			{"info", "i", "[TOPIC]", "Show one of the topics, or the launch", (*debugger).info, infoWords, false},
		}},
		{"Values", []command{
			{"print", "p inspect", "[/x] EXPRESSION", "Show an OpenCL C expression, with /x in base 16", (*debugger).print, variableWords, false},
			{"across", "", "[/x] EXPRESSION", "Show an expression in each work-item of the group", (*debugger).across, variableWords, false},
			{"display", "", "[/x] [EXPRESSION]", "Show an expression at every stop", (*debugger).display, variableWords, false},
			{"undisplay", "", "[N...]", "Remove these displays, or all", (*debugger).undisplay, nil, false},
			{"whatis", "ptype", "EXPRESSION", "Show the type of an expression", (*debugger).whatIs, variableWords, false},
			{"set", "", "[var] TARGET = VALUE", "Change a variable, or memory", (*debugger).set, variableWords, false},
			{"x", "", "[/NFU] ADDRESS", "Show N units of memory; F is x, d, u or f, and U is b, h, w or g, for 1 to 8 bytes", (*debugger).examine, variableWords, false},
			{"gmem", "gm", dumpSyntax, "Show the bytes of the kernel's global memory: all, or SIZE (8) at an address", dumps("global", "constant"), variableWords, false},
			{"lmem", "lm", dumpSyntax, "Show the bytes of the group's local memory", dumps("local"), variableWords, false},
			{"pmem", "pm", dumpSyntax, "Show the bytes of the work-item's private memory", dumps("private"), variableWords, false},
		}},
		{"The debugger", []command{
			{"source", "", "FILE", "Run the commands in a file", (*debugger).source, fileWords, false},
			{"help", "h", "[COMMAND]", "List the commands, or explain one", (*debugger).help, commandWords, false},
			{"quit", "q exit", "", "End the program and leave", (*debugger).quit, nil, false},
		}},
	}
}

// topics are the words that follow "info".
func topics() []command {
	return []command{
		{name: "launch", aliases: "program", help: "The kernel, its sizes and the work-item in focus", run: (*debugger).infoLaunch},
		{name: "workitems", aliases: "wi threads", help: "Where each work-item of the group stands", run: (*debugger).infoWorkItems},
		{name: "breakpoints", aliases: "b watchpoints", help: "Breakpoints and watchpoints, with their hits", run: (*debugger).infoPoints},
		{name: "args", help: "The selected frame's arguments", run: shows(api.Arguments)},
		{name: "locals", aliases: "lo", help: "Its variables, those in local memory included", run: shows(api.Locals, api.LocalMemory)},
		{name: "variables", help: "The variables at program scope", run: shows(api.Program)},
		{name: "stack", aliases: "s", help: "The calls", run: (*debugger).backtrace},
		{name: "frame", help: "The selected frame", run: (*debugger).selectFrame},
		{name: "display", help: "The expressions that every stop shows", run: (*debugger).infoDisplays},
	}
}

func commands() (all []command) {
	for _, section := range sections() {
		all = append(all, section.commands...)
	}
	return all
}

func names(table []command) (names []string) {
	for _, c := range table {
		names = append(names, c.name)
	}
	return names
}

func (c command) usage() string { return strings.TrimSpace(c.name + " " + c.arguments) }

// splitCommand takes the name off a line. No space need follow it, as in "p/x".
func splitCommand(line string) (name, arguments string) {
	line = strings.TrimSpace(line)
	arguments = strings.TrimLeftFunc(line, func(r rune) bool { return isNamePart(r) || r == '-' })
	if name = strings.TrimSuffix(line, arguments); name == "" {
		return line, ""
	}
	return name, strings.TrimSpace(arguments)
}

func lookUp(table []command, name, what string) (command, error) {
	var begun []command
	for _, c := range table {
		if c.name == name || slices.Contains(strings.Fields(c.aliases), name) {
			return c, nil
		}
		if strings.HasPrefix(c.name, name) {
			begun = append(begun, c)
		}
	}
	switch len(begun) {
	case 0:
		return command{}, fmt.Errorf("there is no %s '%s'", what, name)
	case 1:
		return begun[0], nil
	}
	return command{}, fmt.Errorf("'%s' could be %s", name, strings.Join(names(begun), " or "))
}

func (d *debugger) help(name string) error {
	if name == "" {
		for _, section := range sections() {
			d.say("%s", section.title)
			d.summarise(section.commands)
		}
		d.say("'help COMMAND' gives the arguments. Any unique beginning of a name will do.")
		return nil
	}
	c, err := lookUp(commands(), name, "command")
	if err != nil {
		return err
	}
	d.say("%s", c.usage())
	d.say("  %s.", c.help)
	if c.aliases != "" {
		d.say("  Also: %s.", strings.ReplaceAll(c.aliases, " ", ", "))
	}
	for _, term := range terms {
		if strings.Contains(c.arguments, term.name) {
			d.say("  %s: %s.", term.name, term.meaning)
		}
	}
	if c.name == "info" {
		d.summarise(topics())
	}
	return nil
}

// terms explain the words that several commands have among their arguments.
var terms = []struct{ name, meaning string }{
	{"LOCATION", "LINE, FILE:LINE, or the name of a function or kernel"},
	{"workitem X Y Z", "only for the work-item with this global ID; Y and Z may be left out"},
	{"hits TEST", "only when the number of hits so far passes a test, such as == 5, >= 5 or % 5"},
	{"CONDITION", "an OpenCL C expression that must hold, such as at > 64 && get_group_id(0) == 3"},
	{"ADDRESS", "a number, a pointer, or a variable that lies in memory"},
}

func (d *debugger) summarise(table []command) {
	for _, c := range table {
		short, _, _ := strings.Cut(c.aliases, " ")
		d.say("  %-22s%s", strings.TrimSuffix(c.name+", "+short, ", "), c.help)
	}
}

func (d *debugger) info(topic string) error {
	if topic == "" {
		return d.infoLaunch("")
	}
	found, err := lookUp(topics(), topic, "topic")
	if err != nil {
		return fmt.Errorf("%w; 'help info' lists the topics", err)
	}
	return found.run(d, "")
}
