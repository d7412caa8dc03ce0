package export

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"clinic/internal/core/finding"
)

func TestJSONLinesAlwaysHasArrays(t *testing.T) {
	var out bytes.Buffer
	err := JSONLines(&out, &finding.Outcome{UsedOpenCL: true, Findings: []finding.Finding{
		{Kind: finding.Leak, Severity: finding.Warning, Message: "a < b", Count: 1},
		{Stack: finding.Stack{{Function: "f", File: "/a.cl", Line: 1, Column: 2, Source: "x"}}, Related: []finding.Related{{Role: "origin"}}},
	}})
	want := `{"kind":"leak","severity":"warning","message":"a < b","kernel":"","count":1,"stack":[],"related":[],"host_stack":[],"tests":[]}
{"kind":"","severity":"","message":"","kernel":"","count":0,"stack":[{"function":"f","file":"/a.cl","line":1,"column":2,"source":"x"}],` +
		`"related":[{"role":"origin","text":"","stack":[]}],"host_stack":[],"tests":[]}
`
	if diff := cmp.Diff(want, out.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// validRun checks what is written against the schema of SARIF 2.1.0.
func validRun(t *testing.T, outcome *finding.Outcome) *sarif.Run {
	t.Helper()
	var out bytes.Buffer
	if err := SARIF(&out, outcome, "/my src"); err != nil {
		t.Fatal(err)
	}
	log, err := sarif.FromBytes(out.Bytes(), sarif.WithStrictValidation())
	if err == nil {
		err = log.Validate()
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, &out)
	}
	return log.Runs[0]
}

func TestSARIFOfACleanRun(t *testing.T) {
	// Without the array, a log says that the tool did not get as far as looking.
	if run := validRun(t, &finding.Outcome{}); run.Results == nil || !*run.Invocations[0].ExecutionSuccessful {
		t.Errorf("%+v", run)
	}
}

func TestSARIFOfARunThatWasCutShort(t *testing.T) {
	run := validRun(t, &finding.Outcome{UsedOpenCL: true, CutShort: "the debugger ended the program"})
	if *run.Invocations[0].ExecutionSuccessful {
		t.Error("the log calls the run complete")
	}
}

func TestSARIF(t *testing.T) {
	stack := finding.Stack{{Function: "k", File: "/my src/a b/é.cl", Line: 3, Column: 15, Source: "/* é */ a[0] = 1;"}}
	other := finding.Related{Text: "the other access is", Stack: stack}
	run := validRun(t, &finding.Outcome{
		Failures: []string{"boom"},
		Findings: []finding.Finding{
			{Kind: finding.Leak, Severity: finding.Warning, Message: "leak", Count: 1, HostStack: finding.Stack{{File: "/usr/a.c", Line: 1}, {Module: "libc"}}},
			{Kind: finding.DataRace, Severity: finding.Error, Message: "race on {0}", Count: 7, Stack: stack, Related: []finding.Related{other, other, {Text: "nowhere"}}},
			{Kind: finding.Leak, Severity: finding.Warning, Message: "no place", Count: 1},
		},
	})
	race := run.Results[1]
	place := race.Locations[0].PhysicalLocation
	got := []any{
		*run.OriginalUriBaseIds[*place.ArtifactLocation.URIBaseID].URI, *place.ArtifactLocation.URI,
		*place.Region.StartLine, *place.Region.StartColumn, *place.Region.EndColumn,
		*race.Message.Text, race.Level, *race.OccurrenceCount, *run.Tool.Driver.Rules[race.RuleIndex].ID, len(race.RelatedLocations),
		*run.Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI, len(run.Tool.Driver.Rules), *run.Invocations[0].ExecutionSuccessful,
	}
	want := []any{
		"file:///my%20src/", "a%20b/%C3%A9.cl",
		3, 9, 17,
		"race on {{0}}\n7 times in all\nthe other access is at [é.cl:3](0)\nthe other access is at [é.cl:3](1)", "error", 7, "data-race", 2,
		"file:///usr/a.c", 2, false,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// A host without debug information, such as Python, has no source to point at.
func TestSARIFHasWhatGitHubRequires(t *testing.T) {
	stripped := finding.Stack{{Function: "main", Module: "/my src/build/host"}}
	run := validRun(t, &finding.Outcome{Findings: []finding.Finding{
		{Kind: finding.Leak, Severity: finding.Warning, Message: "no place", Count: 1},
		{Kind: finding.APIMisuse, Severity: finding.Error, Message: "misuse", Count: 1, HostStack: stripped, Related: []finding.Related{
			{Text: "it was created", Host: true, Stack: stripped},
			{Text: "it was released", Stack: finding.Stack{{File: "/my src/a[1].c", Line: 2}}},
		}},
	}})
	var got []string
	for _, result := range run.Results {
		got = append(got, *result.Message.Text)
		for _, location := range append(result.Locations, result.RelatedLocations...) {
			got = append(got, *location.PhysicalLocation.ArtifactLocation.URI)
		}
	}
	want := []string{"no place", ".", "misuse\nit was released at [a\\[1\\].c:2](1)", "build/host", "a%5B1%5D.c"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, rule := range run.Tool.Driver.Rules {
		if rule.ShortDescription == nil || rule.FullDescription == nil || rule.Help == nil {
			t.Errorf("%s lacks a description or its help", *rule.ID)
		}
	}
}
