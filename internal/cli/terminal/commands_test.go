package terminal

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/cli/launcher"
)

var update = flag.Bool("update", false, "rewrite the manual's list of commands")

func manualList() string {
	var list strings.Builder
	row := func(usage, aliases, help string) {
		if aliases != "" {
			aliases = "`" + strings.ReplaceAll(aliases, " ", "` `") + "`"
		}
		fmt.Fprintf(&list, "| `%s` | %s | %s |\n", strings.ReplaceAll(usage, "|", `\|`), aliases, help)
	}
	table := func(title string) { fmt.Fprintf(&list, "\n| %s | Also | |\n|---|---|---|\n", title) }
	for _, section := range sections() {
		table(section.title)
		for _, c := range section.commands {
			row(strings.Replace(c.usage(), filterSyntax, "[FILTER]", 1), c.aliases, c.help)
		}
	}
	table("Topics of `info`")
	for _, c := range topics() {
		row(c.name, c.aliases, c.help)
	}
	list.WriteString("\nA `FILTER` is `" + filterSyntax + "`.\n\n")
	for _, term := range terms {
		fmt.Fprintf(&list, "- `%s`: %s.\n", term.name, term.meaning)
	}
	return list.String() + "\n"
}

func TestManualListsTheCommands(t *testing.T) {
	const path = "../../../docs/debugger.md"
	manual, err := os.ReadFile(path)
	parts := regexp.MustCompile(`(?s)^(.*<!-- Generated.*?-->\n)(.*)(<!-- End of the generated.*)$`).FindStringSubmatch(string(manual))
	if err != nil || parts == nil {
		t.Fatalf("%s has no generated list: %v", path, err)
	}
	if *update {
		if err := os.WriteFile(path, []byte(parts[1]+manualList()+parts[3]), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(parts[2], manualList()); diff != "" {
		t.Errorf("run this test with -update:\n%s", diff)
	}
}

func TestEachNameMeansOneCommand(t *testing.T) {
	for _, table := range [][]command{commands(), topics()} {
		for _, c := range table {
			for name := range strings.FieldsSeq(c.name + " " + c.aliases) {
				if found, err := lookUp(table, name, "command"); err != nil || found.name != c.name {
					t.Errorf("%s means %q, not %s: %v", name, found.name, c.name, err)
				}
			}
		}
	}
}

func TestOclgrindsNames(t *testing.T) {
	for short, long := range map[string]string{
		"s": "step", "n": "next", "c": "continue", "b": "break", "d": "delete", "bt": "backtrace", "l": "list", "p": "print",
		"i": "info", "wi": "workitem", "gm": "gmem", "lm": "lmem", "pm": "pmem", "h": "help", "pr": "print", "q": "quit",
	} {
		if found, _ := lookUp(commands(), short, "command"); found.name != long {
			t.Errorf("%s means %q, not %s", short, found.name, long)
		}
	}
}

func TestArgumentsOfRun(t *testing.T) {
	d := newDebugger(launcher.Debuggee{Command: []string{"program", "old"}})
	for _, step := range []struct{ line, command, input string }{
		{"", "program|old", ""},
		{`éé "a <b" < 'in put'`, "program|éé|a <b", "in put"},
		{"new > out", "program|éé|a <b", "in put"}, // refused
		{"new", "program|new", "in put"},
	} {
		err := d.setArguments(step.line)
		if command := strings.Join(d.debuggee.Command, "|"); command != step.command || d.input != step.input {
			t.Errorf("after %q: %q < %q, %v", step.line, command, d.input, err)
		}
	}
}

// No line may crash the debugger, or its completion.
func FuzzCommand(f *testing.F) {
	for _, c := range commands() {
		f.Add(c.usage())
		f.Add(c.name + "/4xw a.cl:1 wi 2 if b->é")
	}
	for _, arguments := range []string{"<", "2<in", "éé 😀 < in", `"<" 2> out`, "\xff\xff<", "$(a) <"} {
		f.Add(arguments)
	}
	f.Fuzz(func(_ *testing.T, line string) {
		d := newDebugger(launcher.Debuggee{Command: []string{"program"}})
		d.out = io.Discard
		d.complete(line, len([]rune(line)))
		_ = d.setArguments(line)
		name, _ := splitCommand(line)
		if found, _ := lookUp(commands(), name, "command"); found.name != "run" && found.name != "start" && found.name != "source" {
			d.printError(d.execute(line))
		}
	})
}
