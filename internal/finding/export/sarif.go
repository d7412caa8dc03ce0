package export

import (
	"io"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"clinic/internal/finding"
	"clinic/internal/finding/text"
)

// sourceRoot is the name of the directory that relative addresses start from.
const sourceRoot = "SRCROOT"

// SARIF writes a log of SARIF 2.1.0. Files under root get relative addresses, which code scanning services need.
func SARIF(w io.Writer, outcome *finding.Outcome, root string) error {
	run := sarif.NewRun().
		WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("clinic"))).
		WithColumnKind("unicodeCodePoints")
	rootURL := url.URL{Scheme: "file", Path: strings.TrimSuffix(root, "/") + "/"}
	run.OriginalUriBaseIds = map[string]sarif.ArtifactLocation{sourceRoot: *sarif.NewSimpleArtifactLocation(rootURL.String())}

	invocation := sarif.NewInvocation().WithExecutionSuccessful(len(outcome.Failures) == 0)
	for _, failure := range outcome.Failures {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(sarif.LevelError).WithMessage(message(failure)))
	}
	run.AddInvocation(invocation)

	for i := range outcome.Findings {
		sarifRun{run, root}.add(&outcome.Findings[i])
	}
	return sarif.NewReport().AddRun(run).PrettyWrite(w)
}

type sarifRun struct {
	*sarif.Run
	root string
}

func (run sarifRun) add(f *finding.Finding) {
	run.AddRule(string(f.Kind)).WithDescription(finding.Kinds[f.Kind])
	sentences := []string{f.Message, f.Detail, text.Occurrences(f)}
	if f.Hint != "" {
		sentences = append(sentences, "hint: "+f.Hint)
	}
	result := run.CreateResultForRule(string(f.Kind)).
		WithLevel(string(f.Severity)).
		WithMessage(message(strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), "\n"))).
		WithOccurrenceCount(int(f.Count))
	if place := f.Place(); place != (finding.Frame{}) {
		result.AddLocation(run.location(place))
	}
	run.addStack(result, "kernel "+f.Kernel, f.Stack)
	run.addStack(result, "host", f.HostStack)
	for i, related := range f.Related {
		description := related.Text
		if related.Item != nil {
			description += ", in " + text.WorkItem(related.Item)
		}
		result.AddRelatedLocation(run.location(related.Place()).WithID(i).WithMessage(message(description)))
		run.addStack(result, description, related.Stack)
	}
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
	if len(frames) > 0 && !slices.ContainsFunc(result.Stacks, func(s *sarif.Stack) bool { return reflect.DeepEqual(s, stack) }) {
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

// region covers the frame's expression. Its columns count characters where a frame's count bytes.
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

// In a message, braces mark placeholders and "[text](target)" is a link.
var messageEscaper = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func message(plain string) *sarif.Message { return sarif.NewTextMessage(messageEscaper.Replace(plain)) }
