package terminal

import (
	"fmt"
	"slices"
	"strings"
)

// A command is a row of the table in table.go, from which lookup, help, completion and the manual all come.
type command struct {
	name      string
	aliases   string // separated by spaces; any unique beginning of the name serves too
	arguments string // their syntax, or empty if it takes none
	help      string
	run       func(d *debugger, arguments string) error
	complete  completer // nil if its arguments have no completion
	repeats   bool      // an empty line runs it again
}

// A section is commands that the help lists together.
type section struct {
	title    string
	commands []command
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
	name = strings.TrimSuffix(line, arguments)
	if name == "" {
		return line, ""
	}
	return name, strings.TrimSpace(arguments)
}

// lookUp finds a row by its name, an alias, or a unique beginning of its name. what names the rows in an error.
func lookUp(table []command, name, what string) (command, error) {
	var matches []command
	for _, c := range table {
		if c.name == name || slices.Contains(strings.Fields(c.aliases), name) {
			return c, nil
		}
		if strings.HasPrefix(c.name, name) {
			matches = append(matches, c)
		}
	}
	switch len(matches) {
	case 0:
		return command{}, fmt.Errorf("there is no %s '%s'", what, name)
	case 1:
		return matches[0], nil
	}
	return command{}, fmt.Errorf("'%s' could be %s", name, strings.Join(names(matches), " or "))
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
