package terminal

import (
	"clinic/internal/tool/debug/api"
)

const (
	filterSyntax = "[workitem X Y Z] [launch TEST] [once] [hits TEST] [if CONDITION]"
	dumpSyntax   = "[ADDRESS [SIZE]]"
)

// sections returns the table of commands. It is a function, and no variable, because "help" refers to it.
func sections() []section {
	return []section{
		{"Running", runningCommands()},
		{"Running backwards", reverseCommands()},
		{"Stopping", stoppingCommands()},
		{"Where it stands", stackCommands()},
		{"Values", valueCommands()},
		{"The debugger", sessionCommands()},
	}
}

func runningCommands() []command {
	return []command{
		{
			name: "run", aliases: "r", arguments: "[ARGUMENT...] [< FILE]",
			help: "Start the program, or start it again. Arguments replace those of the last run",
			run:  (*debugger).run, complete: fileWords,
		},
		{
			name: "start", arguments: "[ARGUMENT...] [< FILE]",
			help: "Start the program, and stop where the first kernel starts",
			run:  (*debugger).start, complete: fileWords,
		},
		{
			name: "continue", aliases: "c cont", arguments: "[N]",
			help: "Run to the next stop, or the Nth",
			run:  motionCommand(api.Continue), repeats: true,
		},
		{
			name: "step", aliases: "s", arguments: "[N]",
			help: "Go to the work-item's next line, into calls",
			run:  motionCommand(api.StepInto), repeats: true,
		},
		{
			name: "next", aliases: "n", arguments: "[N]",
			help: "Go to the work-item's next line, over calls",
			run:  motionCommand(api.StepOver), repeats: true,
		},
		{
			name: "finish", aliases: "fin",
			help: "Run until the selected frame returns, and show its result",
			run:  finishCommand(api.StepOut), repeats: true,
		},
		{
			name: "advance", aliases: "until u", arguments: "LOCATION",
			help: "Run until this work-item comes to the location",
			run:  (*debugger).advance, complete: locationWords,
		},
		{
			name: "detach",
			help: "Let the program run to its end with no more stops",
			run:  (*debugger).detach,
		},
		{
			name: "kill", aliases: "k",
			help: "End the program",
			run:  (*debugger).kill,
		},
	}
}

func reverseCommands() []command {
	return []command{
		{
			name: "reverse-continue", aliases: "rc", arguments: "[N]",
			help: "Run back to the previous stop in this launch",
			run:  motionCommand(api.ReverseContinue), repeats: true,
		},
		{
			name: "reverse-step", aliases: "rs", arguments: "[N]",
			help: "Go to the work-item's previous line, into calls",
			run:  motionCommand(api.ReverseStepInto), repeats: true,
		},
		{
			name: "reverse-next", aliases: "rn", arguments: "[N]",
			help: "Go to the work-item's previous line, over calls",
			run:  motionCommand(api.ReverseStepOver), repeats: true,
		},
		{
			name: "reverse-finish",
			help: "Go back to the call of the selected frame",
			run:  finishCommand(api.ReverseStepOut), repeats: true,
		},
	}
}

func stoppingCommands() []command {
	return []command{
		{
			name: "break", aliases: "b br", arguments: "[LOCATION] " + filterSyntax,
			help: "Stop at a location, or at the current line. A kernel's name alone stops once in each launch",
			run:  breakCommand(false), complete: locationWords,
		},
		{
			name: "tbreak", aliases: "tb", arguments: "[LOCATION] " + filterSyntax,
			help: "Set a breakpoint that its first stop deletes",
			run:  breakCommand(true), complete: locationWords,
		},
		{
			name: "dprintf", arguments: "LOCATION " + filterSyntax + `,"FORMAT"[,EXPRESSION...]`,
			help: "Print a message at a location, and do not stop",
			run:  (*debugger).dprintf, complete: locationWords,
		},
		{
			name: "watch", aliases: "wa", arguments: "EXPRESSION " + filterSyntax,
			help: "Stop when this variable or memory is written",
			run:  watchCommand(false, true), complete: variableWords,
		},
		{
			name: "rwatch", arguments: "EXPRESSION " + filterSyntax,
			help: "Stop when this variable or memory is read",
			run:  watchCommand(true, false), complete: variableWords,
		},
		{
			name: "awatch", arguments: "EXPRESSION " + filterSyntax,
			help: "Stop when this variable or memory is read or written",
			run:  watchCommand(true, true), complete: variableWords,
		},
		{
			name: "catch", arguments: "[errors|warnings|none]",
			help: "Stop at errors (the default), at warnings too, or at no finding",
			run:  (*debugger).catch, complete: catchWords,
		},
		{
			name: "condition", aliases: "cond", arguments: "N [CONDITION]",
			help: "Change or remove the condition of breakpoint or watchpoint N",
			run:  (*debugger).condition, complete: variableWords,
		},
		{
			name: "commands", arguments: "[N...]",
			help: "Run the lines up to 'end' at each stop of these breakpoints, or of the last one",
			run:  (*debugger).setCommands,
		},
		{
			name: "ignore", arguments: "N COUNT",
			help: "Pass over the next COUNT hits of breakpoint or watchpoint N",
			run:  (*debugger).ignore,
		},
		{
			name: "delete", aliases: "d", arguments: "[N...]",
			help: "Delete these breakpoints and watchpoints, or all",
			run:  (*debugger).delete,
		},
		{
			name: "clear", arguments: "[LOCATION]",
			help: "Delete the breakpoints at a location, or at the current line",
			run:  (*debugger).clear, complete: locationWords,
		},
		{
			name: "disable", aliases: "dis disa", arguments: "[N...]",
			help: "Switch off these breakpoints and watchpoints, or all",
			run:  disableCommand(true),
		},
		{
			name: "enable", aliases: "en", arguments: "[N...]",
			help: "Switch on these breakpoints and watchpoints, or all",
			run:  disableCommand(false),
		},
	}
}

func stackCommands() []command {
	return []command{
		{
			name: "workitem", aliases: "wi thread t", arguments: "[X [Y [Z]]]",
			help: "Give the focus to the work-item with this global ID, in any group, or say which has it",
			run:  (*debugger).workItem,
		},
		{
			name: "backtrace", aliases: "bt where", arguments: "[full]",
			help: "Show the calls with their arguments, and with 'full' their variables; then the host's calls",
			run:  (*debugger).backtrace,
		},
		{
			name: "frame", aliases: "f", arguments: "[N]",
			help: "Select frame N, or show the selected one",
			run:  (*debugger).selectFrame,
		},
		{
			name: "up", arguments: "[N]",
			help: "Select the caller's frame",
			run:  frameCommand(1), repeats: true,
		},
		{
			name: "down", arguments: "[N]",
			help: "Select the callee's frame",
			run:  frameCommand(-1), repeats: true,
		},
		{
			name: "list", aliases: "l", arguments: "[LOCATION[,LAST]|-]",
			help: "Show source lines: the next ten, those around a location, a range, or the previous ten",
			run:  (*debugger).list, complete: locationWords, repeats: true,
		},
		{
			name: "info", aliases: "i", arguments: "[TOPIC]",
			help: "Show one of the topics, or the launch",
			run:  (*debugger).info, complete: infoWords,
		},
	}
}

func valueCommands() []command {
	return []command{
		{
			name: "print", aliases: "p pr pri prin inspect", arguments: "[/LETTER] EXPRESSION",
			help: "Show an OpenCL C expression",
			run:  (*debugger).print, complete: variableWords,
		},
		{
			name: "printf", arguments: `"FORMAT"[,EXPRESSION...]`,
			help: "Print a message with the values of expressions",
			run:  (*debugger).printf, complete: variableWords,
		},
		{
			name: "across", arguments: "[/LETTER] EXPRESSION",
			help: "Show an expression in each work-item of the group",
			run:  (*debugger).across, complete: variableWords,
		},
		{
			name: "display", arguments: "[/LETTER] [EXPRESSION]",
			help: "Show an expression at every stop",
			run:  (*debugger).display, complete: variableWords,
		},
		{
			name: "undisplay", arguments: "[N...]",
			help: "Remove these displays, or all",
			run:  (*debugger).undisplay,
		},
		{
			name: "whatis", arguments: "EXPRESSION|TYPE",
			help: "Name the type of an expression",
			run:  typeCommand(false), complete: variableWords,
		},
		{
			name: "ptype", arguments: "EXPRESSION|TYPE",
			help: "Spell a type out, with its members and without its typedefs",
			run:  typeCommand(true), complete: variableWords,
		},
		{
			name: "set", arguments: "[var] TARGET = VALUE",
			help: "Change a variable, or memory",
			run:  (*debugger).set, complete: variableWords,
		},
		{
			name: "x", arguments: "[/NFU] ADDRESS",
			help: "Show N units of memory; F is x, d, u or f, and U is b, h, w or g, for 1 to 8 bytes",
			run:  (*debugger).examine, complete: variableWords,
		},
		{
			name: "dump", arguments: "[binary] value FILE EXPRESSION|memory FILE ADDRESS ADDRESS",
			help: "Write bytes to a file: those of a value or of a pointer's buffer, or those between two addresses",
			run:  (*debugger).dumpToFile, complete: variableWords,
		},
		{
			name: "gmem", aliases: "gm", arguments: dumpSyntax,
			help: "Show the bytes of the kernel's global memory: all, or SIZE (8) at an address",
			run:  dumpCommand("global", "constant"), complete: variableWords,
		},
		{
			name: "lmem", aliases: "lm", arguments: dumpSyntax,
			help: "Show the bytes of the group's local memory",
			run:  dumpCommand("local"), complete: variableWords,
		},
		{
			name: "pmem", aliases: "pm", arguments: dumpSyntax,
			help: "Show the bytes of the work-item's private memory",
			run:  dumpCommand("private"), complete: variableWords,
		},
	}
}

func sessionCommands() []command {
	return []command{
		{
			name: "source", arguments: "FILE",
			help: "Run the commands in a file",
			run:  (*debugger).source, complete: fileWords,
		},
		{
			name: "help", aliases: "h", arguments: "[COMMAND]",
			help: "List the commands, or explain one",
			run:  (*debugger).help, complete: commandWords,
		},
		{
			name: "quit", aliases: "q exit",
			help: "End the program and leave",
			run:  (*debugger).quit,
		},
	}
}

// topics are the words that follow "info".
func topics() []command {
	return []command{
		{
			name: "launch", aliases: "program",
			help: "The kernel, its sizes and the work-item in focus",
			run:  (*debugger).infoLaunch,
		},
		{
			name: "workitems", aliases: "wi threads",
			help: "Where each work-item of the group stands",
			run:  (*debugger).infoWorkItems,
		},
		{
			name: "breakpoints", aliases: "b watchpoints",
			help: "Breakpoints and watchpoints, with their hits",
			run:  (*debugger).infoPoints,
		},
		{
			name: "args",
			help: "The selected frame's arguments",
			run:  variablesCommand(api.Arguments),
		},
		{
			name: "locals", aliases: "lo",
			help: "Its variables, those in local memory included",
			run:  variablesCommand(api.Locals, api.LocalMemory),
		},
		{
			name: "variables",
			help: "The variables at program scope",
			run:  variablesCommand(api.Program),
		},
		{
			name: "stack", aliases: "s",
			help: "The calls",
			run:  (*debugger).backtrace,
		},
		{
			name: "frame",
			help: "The selected frame",
			run:  (*debugger).selectFrame,
		},
		{
			name: "display",
			help: "The expressions that every stop shows",
			run:  (*debugger).infoDisplays,
		},
	}
}
