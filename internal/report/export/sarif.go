package export

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"clinic/internal/core/finding"
	"clinic/internal/report/text"
)

// sourceRoot is the name of the directory that relative addresses start from.
const sourceRoot = "SRCROOT"

// SARIF writes a log of SARIF 2.1.0. Files under root get relative addresses, which code scanning services need.
func SARIF(w io.Writer, outcome *finding.Outcome, root string) error {
	run := sarif.NewRun().
		WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("clinic"))).
		WithColumnKind("unicodeCodePoints")
	rootURL := url.URL{Scheme: "file", Path: strings.TrimSuffix(root, "/") + "/"}
	rootLocation := sarif.NewSimpleArtifactLocation(rootURL.String())
	run.OriginalUriBaseIds = map[string]sarif.ArtifactLocation{sourceRoot: *rootLocation}

	invocation := sarif.NewInvocation().WithExecutionSuccessful(outcome.Complete())
	if outcome.Signal != "" {
		invocation.WithExitSignalName(outcome.Signal)
	}
	problems := outcome.Failures
	if outcome.Running {
		problems = append([]string{finding.RunningNotice}, problems...)
	}
	for _, problem := range problems {
		notification := sarif.NewNotification().WithLevel(sarif.LevelError).WithMessage(message(problem))
		invocation.AddToolExecutionNotification(notification)
	}
	run.AddInvocation(invocation)

	for i, fingerprint := range fingerprints(outcome.Findings) {
		sarifRun{run, root}.add(&outcome.Findings[i], fingerprint)
	}
	return sarif.NewReport().AddRun(run).PrettyWrite(w)
}

type sarifRun struct {
	*sarif.Run
	root string
}

// add adds a finding as a result. Each of its locations gets a file, if need be the module or the root,
// because GitHub refuses a whole log that has a location without one.
func (run sarifRun) add(f *finding.Finding, fingerprint string) {
	run.addRule(f.Kind)
	result := run.CreateResultForRule(string(f.Kind)).WithLevel(string(f.Severity)).WithOccurrenceCount(int(f.Count))
	result.PartialFingerprints = map[string]string{fingerprintName: fingerprint}
	result.Properties = sarif.NewPropertyBag().Add("tests", f.Clone().Tests)
	place := f.Place()
	place.File = cmp.Or(place.File, place.Module, run.root)
	result.AddLocation(run.location(place))
	lines := []string{escape(f.Message), escape(f.Detail), escape(text.Occurrences(f))}
	run.addStack(result, "kernel "+f.Kernel, f.Stack)
	run.addStack(result, "host", f.HostStack)
	for i, related := range f.Related {
		description := related.Text
		if related.Item != nil {
			description += ", in " + related.Item.String()
		}
		run.addStack(result, description, related.Stack)
		if place := related.Place(); place.File != "" {
			result.AddRelatedLocation(run.location(place).WithID(i).WithMessage(message(description)))
			lines = append(lines, link(related.Text, place, i)) // GitHub shows only those that the message links to
		}
	}
	for _, line := range text.Launch(f) {
		lines = append(lines, escape(line))
	}
	if f.Hint != "" {
		lines = append(lines, "hint: "+escape(f.Hint))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	result.WithMessage(sarif.NewTextMessage(strings.Join(lines, "\n")))
}

// addRule fills in the three texts that GitHub requires.
func (run sarifRun) addRule(kind finding.Kind) {
	meaning := finding.Kinds[kind]
	help := fmt.Sprintf("%s clinic's manual has an example and its fix, under %q in the pages on findings.", meaning, kind)
	run.AddRule(string(kind)).
		WithDescription(meaning).
		WithFullDescription(sarif.NewMultiformatMessageString().WithText(meaning)).
		WithHelp(sarif.NewMultiformatMessageString().WithText(help))
}

func (run sarifRun) addStack(result *sarif.Result, title string, frames finding.Stack) {
	stack := sarif.NewStack().WithMessage(message(title))
	for _, frame := range frames {
		converted := sarif.NewStackFrame().WithLocation(run.location(frame))
		if frame.Module != "" {
			converted.WithModule(frame.Module)
		}
		stack.AddFrame(converted)
	}
	// A result's stacks must have frames, and differ from each other.
	isDuplicate := slices.ContainsFunc(result.Stacks, func(s *sarif.Stack) bool { return reflect.DeepEqual(s, stack) })
	if len(frames) > 0 && !isDuplicate {
		result.AddStack(stack)
	}
}

func (run sarifRun) location(frame finding.Frame) *sarif.Location {
	location := sarif.NewLocation()
	if frame.Function != "" {
		location.AddLogicalLocation(sarif.NewLogicalLocation().WithName(frame.Function).WithKind("function"))
	}
	if frame.File == "" {
		return location
	}
	physical := sarif.NewPhysicalLocation().WithArtifactLocation(run.artifact(frame.File))
	if frame.Line > 0 {
		physical.WithRegion(region(frame))
	}
	return location.WithPhysicalLocation(physical)
}

func (run sarifRun) artifact(path string) *sarif.ArtifactLocation {
	if !filepath.IsAbs(path) {
		path = filepath.Join(run.root, path)
	}
	if relative, err := filepath.Rel(run.root, path); err == nil && filepath.IsLocal(relative) {
		return sarif.NewSimpleArtifactLocation((&url.URL{Path: relative}).String()).WithURIBaseID(sourceRoot)
	}
	return sarif.NewSimpleArtifactLocation((&url.URL{Scheme: "file", Path: path}).String())
}

// region covers the frame's expression. Its columns count characters, while a frame's column counts bytes.
func region(frame finding.Frame) *sarif.Region {
	region := sarif.NewRegion().WithStartLine(frame.Line)
	if frame.Column < 1 || frame.Column > len(frame.Source) {
		return region
	}
	from, to := text.Expression(frame.Source, frame.Column-1)
	return region.
		WithStartColumn(utf8.RuneCountInString(frame.Source[:from]) + 1).
		WithEndColumn(utf8.RuneCountInString(frame.Source[:to]) + 1).
		WithSnippet(sarif.NewArtifactContent().WithText(frame.Source[from:to]))
}

// In a message, braces mark placeholders and "[text](target)" is a link, in whose text brackets need a backslash.
var (
	escape     = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace
	escapeLink = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace
)

func message(plain string) *sarif.Message { return sarif.NewTextMessage(escape(plain)) }

// link ends a sentence with a link to the related location that has this ID.
func link(sentence string, place finding.Frame, id int) string {
	file := escapeLink(escape(filepath.Base(place.File)))
	return fmt.Sprintf("%s at [%s:%d](%d)", escape(sentence), file, place.Line, id)
}
