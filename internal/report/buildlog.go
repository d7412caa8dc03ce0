package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/report/text"
)

// The lines of Clang's log.
var (
	sourceLine  = regexp.MustCompile(`^( *\d+) \|( .*|)$`)
	caretLine   = regexp.MustCompile(`^ +\|`)
	includeLine = regexp.MustCompile(`^In file included from (.+):(\d+):$`)
	messageLine = regexp.MustCompile(`^(?:(.+?):(\d+):(?:(\d+):)? )?(fatal error|error|warning|remark|note): (.*)$`)
	totalsLine  = regexp.MustCompile(`^\d+ (warning|error)s?( and \d+ errors?)? generated\.$`)
)

// unsequenced ends the one warning of Clang's that becomes a finding.
const unsequenced = " [-Wunsequenced]"

// plainPrinter writes places as Clang does, for the log that the host gets.
var plainPrinter = text.Printer{}

// BuildLog prints those messages of Clang's log that the run has not printed yet, because most hosts show
// only an error code. It returns the log with the names and line numbers of the user's files.
func (r *Reporter) BuildLog(log, programSource string) string {
	if strings.TrimSpace(log) == "" {
		return log
	}
	for _, f := range unsequencedChanges(log) {
		r.Report(f, programSource)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t := logTranslator{Reporter: r, program: programSource}
	for line := range strings.Lines(log) {
		t.translate(strings.TrimRight(line, "\r\n"))
	}
	t.flush()
	return t.log.String()
}

// unsequencedChanges makes findings of Clang's warnings about expressions such as a[i++] + a[i++]. They cannot be found
// as the kernel runs, since Clang has by then chosen one order.
func unsequencedChanges(log string) (findings []finding.Finding) {
	for line := range strings.Lines(log) {
		match := messageLine.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if match == nil {
			continue
		}
		if message, found := strings.CutSuffix(match[5], unsequenced); found {
			findings = append(findings, finding.Finding{
				Kind: finding.Undefined, Severity: finding.Warning, Message: message, Count: 1,
				Stack: []finding.Frame{parsePlace(match[1], match[2], match[3])},
				Hint:  "compilers differ in the order of the two; give each change a statement of its own",
			})
		}
	}
	return findings
}

func parsePlace(file, line, column string) finding.Frame {
	place := finding.Frame{File: file}
	place.Line, _ = strconv.Atoi(line) // 0 where the message has none
	place.Column, _ = strconv.Atoi(column)
	return place
}

// A logTranslator goes through Clang's log line by line, and moves its places from the program's text to the user's
// files. It makes two things of that: the whole log for the host, and single messages for the console.
type logTranslator struct {
	*Reporter
	program string

	log strings.Builder // for the host

	// message gathers a warning or an error with its notes and source lines, until the next one begins.
	message   string
	key       string // its first line, by which a repeat is recognised
	isError   bool
	includes  string // the lines "In file included from", which belong to the message that follows them
	lineShift int    // from the numbers of the quoted source lines to those in the user's file
}

func (t *logTranslator) translate(line string) {
	if match := sourceLine.FindStringSubmatch(line); match != nil {
		number, _ := strconv.Atoi(strings.TrimSpace(match[1]))
		line = fmt.Sprintf("%*d |%s", len(match[1]), number+t.lineShift, match[2])
	} else if match := includeLine.FindStringSubmatch(line); match != nil {
		place := t.locate(match[1], match[2], "")
		fmt.Fprintf(&t.log, "In file included from %s:%d:\n", place.File, place.Line)
		t.includes += "In file included from " + text.Escape(t.printer.Position(place, 0)) + ":\n"
		return
	} else if match := messageLine.FindStringSubmatch(line); match != nil && !caretLine.MatchString(line) {
		t.headline(t.locate(match[1], match[2], match[3]), match[4], match[5])
		return
	}
	t.log.WriteString(line + "\n")
	if !totalsLine.MatchString(line) {
		t.message += text.Escape(line) + "\n"
	}
}

func (t *logTranslator) headline(place finding.Frame, label, message string) {
	line := label + ": " + message + "\n"
	if place.File != "" {
		line = plainPrinter.Position(place, place.Column) + ": " + line
	}
	t.log.WriteString(line)
	if label != "note" {
		t.flush()
		t.key = line
		t.isError = strings.HasSuffix(label, "error")
	}
	t.message += t.includes + t.printer.Headline(place, label, message)
	t.includes = ""
}

func (t *logTranslator) locate(file, line, column string) finding.Frame {
	place := parsePlace(file, line, column)
	before := place.Line
	if file != "" {
		t.finder.LocateFrame(&place, t.program)
	}
	t.lineShift = place.Line - before
	return place
}

// flush prints the message that has been gathered, unless the run has printed it before.
func (t *logTranslator) flush() {
	isFinding := !t.isError && strings.HasSuffix(t.key, unsequenced+"\n")
	if t.message != "" && !isFinding && t.claim(cmp.Or(t.key, t.message)) {
		t.print(t.message)
		if t.isError {
			t.record(entry{BuildError: true})
		}
	}
	t.message = ""
	t.key = ""
	t.isError = false
}
