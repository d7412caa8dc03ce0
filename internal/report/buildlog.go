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

// styleWarning matches the end of a warning about how code is written, and not about what it does.
var styleWarning = regexp.MustCompile(` \[-W(` + strings.Join([]string{
	`unused-(value|variable|function|label|parameter|but-set-variable|const-variable)`, `[\w-]*parentheses[\w-]*`,
	`macro-redefined`, `builtin-macro-redefined`, `typedef-redefinition`, `duplicate-decl-specifier`,
	`missing-declarations`, `extra-tokens`, `extra-semi`, `empty-body`, `dangling-else`, `comment`,
	`backslash-newline-escape`, `constant-logical-operand`, `tautological-[\w-]*`, `braced-scalar-init`,
	`missing-braces`, `ignored-(pragmas|attributes|qualifiers)`, `unknown-(pragmas|attributes)`,
	`(c\d+|gnu[\w-]*)-extensions?`,
}, "|") + `)\]\n$`)

// BuildLog takes Clang's log of a build for a host. It prints those messages that the run has not printed yet, because
// most hosts show only an error code, but holds back those of a build that may be a probe; see probes.go.
// It returns the log with the names and line numbers of the user's files.
func (r *Reporter) BuildLog(log, programSource string) string {
	return r.takeLog(log, programSource, !r.options.BuildMessages)
}

// OwnBuildLog is BuildLog for a build that clinic itself has made, which is never a probe.
func (r *Reporter) OwnBuildLog(log, programSource string) { r.takeLog(log, programSource, false) }

func (r *Reporter) takeLog(log, programSource string, mayHold bool) string {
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

	build := t.build
	if mayHold && r.journal != nil && build.Errors > 0 && (t.failsInGenerated || len(programSource) <= maxProbeSize) {
		r.hold(&build)
		return t.log.String()
	}
	r.print(build.Messages)
	for range build.Errors {
		r.record(entry{BuildError: true})
	}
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
// files. It makes two things of that: the whole log for the host, and new messages for the console.
type logTranslator struct {
	*Reporter
	program string

	log strings.Builder // for the host
	// build gathers the messages for the console. failsInGenerated says that its first error is in generated code.
	build            heldBuild
	failsInGenerated bool

	// message gathers a warning or an error with its notes and source lines, until the next one begins.
	message   string
	key       string // its first line, by which a repeat is recognised
	isError   bool
	place     finding.Frame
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
		t.place = place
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

// flush takes the message that has been gathered, unless the run has had it before or it is only clutter.
func (t *logTranslator) flush() {
	isGenerated := t.finder.IsGenerated(t.place)
	isFinding := !t.isError && strings.HasSuffix(t.key, unsequenced+"\n")
	isClutter := isGenerated && !t.options.BuildMessages && styleWarning.MatchString(t.key)
	if t.message != "" && !isFinding && !isClutter && t.claim(cmp.Or(t.key, t.message)) {
		t.build.Messages += t.message
		if t.isError && t.build.Errors == 0 && t.place.File != "" {
			t.build.Place = " (" + t.printer.Position(t.place, 0) + ")"
			t.failsInGenerated = isGenerated
		}
		if t.isError {
			t.build.Errors++
		}
	}
	t.message = ""
	t.key = ""
	t.isError = false
	t.place = finding.Frame{}
}
