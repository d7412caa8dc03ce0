package terminal

import (
	"strings"
)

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
	{"launch TEST", "only in those launches of each kernel whose number, from 1, passes a test, such as 5 or >= 5"},
	{"once", "only the first hit in each launch counts"},
	{"hits TEST", "only when the number of hits so far passes a test, such as == 5, >= 5 or % 5"},
	{"CONDITION", "an OpenCL C expression that must hold, such as at > 64 && get_group_id(0) == 3"},
	{"FORMAT", "as for printf, and %V shows any value as 'print' does"},
	{"LETTER", "show the bits in base 16 (x, or z with all digits), 8 (o) or 2 (t), as a signed (d), unsigned (u) or " +
		"floating-point number (f), a character (c) or an address (a); s shows characters as a string"},
	{"ADDRESS", "a number, a pointer, or a variable that lies in memory"},
}

func (d *debugger) summarise(table []command) {
	for _, c := range table {
		short, _, _ := strings.Cut(c.aliases, " ")
		d.say("  %-22s%s", strings.TrimSuffix(c.name+", "+short, ", "), c.help)
	}
}
