package terminal

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"clinic/internal/tool/debug/api"
)

// complete returns the completions of the word before the cursor, and the text before and after them.
// The line editor calls it on another goroutine, which is safe because the debugger is then waiting for the line.
func (d *debugger) complete(line string, cursor int) (head string, completions []string, tail string) {
	head, tail = string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
	var candidates []string
	start := strings.LastIndex(head, " ") + 1
	if name, _ := splitCommand(head); strings.TrimLeft(head, " ") == name {
		candidates = names(commands())
	} else if found, err := lookUp(commands(), name, "command"); err == nil && found.complete != nil {
		var from int
		from, candidates = found.complete(d, head[start:])
		start += from
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, head[start:]) {
			completions = append(completions, candidate)
		}
	}
	slices.Sort(completions)
	return head[:start], slices.Compact(completions), tail
}

// A completer returns the candidates for an argument that is being typed. They replace word[from:].
type completer func(d *debugger, word string) (from int, candidates []string)

func commandWords(*debugger, string) (int, []string) { return 0, names(commands()) }
func infoWords(*debugger, string) (int, []string)    { return 0, names(topics()) }
func catchWords(*debugger, string) (int, []string)   { return 0, []string{"errors", "warnings", "none"} }

func fileWords(_ *debugger, word string) (int, []string) {
	paths, _ := filepath.Glob(word + "*") // a bad pattern matches nothing
	return 0, paths
}

func locationWords(d *debugger, word string) (int, []string) {
	_, candidates := fileWords(d, word)
	if stop, err := d.target.Stopped(); err == nil {
		stack, _ := stop.Service.Stack(stop.Item.Global)
		for _, frame := range stack {
			candidates = append(candidates, frame.Function, filepath.Base(frame.File))
		}
	}
	return 0, candidates
}

// variableWords offers the names in scope, or after a dot or an arrow the members of what stands before it.
func variableWords(d *debugger, word string) (from int, candidates []string) {
	from = len(strings.TrimRightFunc(word, isNamePart))
	stop, err := d.target.Stopped()
	if err != nil {
		return from, nil
	}
	var variables []api.Variable
	if owner, ok := memberOwner(word[:from]); ok {
		value, err := stop.Service.Evaluate(api.Expression{Frame: d.frame(stop), Text: owner})
		if err == nil && value.Named > 0 {
			variables, _ = stop.Service.Children(api.ChildrenRequest{Ref: value.Ref})
		}
	} else {
		scopes, _ := stop.Service.Scopes(d.frame(stop))
		for _, scope := range scopes {
			variables = append(variables, scope.Variables...)
		}
	}
	for _, variable := range variables {
		candidates = append(candidates, variable.Name)
	}
	return from, candidates
}

var memberAccess = regexp.MustCompile(`(\w(?:\w|\.|->|\[\w+\])*)(\.|->)$`)

// memberOwner returns the struct or vector whose member would follow the text: "a.b" for "a.b.", and "*p" for "p->".
func memberOwner(text string) (expression string, ok bool) {
	match := memberAccess.FindStringSubmatch(text)
	switch {
	case match == nil:
		return "", false
	case match[2] == "->":
		return "*" + match[1], true
	}
	return match[1], true
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
