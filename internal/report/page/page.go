// Package page renders a run as one HTML page, which needs no other file and runs no script.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"clinic/internal/core/finding"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/profile/render"
	"clinic/internal/report/text"
)

// maxNamedTests is how many of its tests a finding lists.
const maxNamedTests = 20

//go:embed *.html style.css
var files embed.FS

// The templates pass all that comes from users through "plain", which shows control characters by their numbers.
// html/template then keeps it from becoming markup.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"plain": text.Escape, "seconds": render.Seconds, "percent": percent, "number": number,
		"share": func(part, whole float64) float64 { return part / whole },
		"sum":   func(a, b float64) float64 { return a + b }, "trim": strings.TrimSpace,
		"plural": finding.Plural[int], "times": func(n uint64) string { return finding.Plural(n, "time") },
		"tests":         func(names []string) string { return finding.FirstFew(names, maxNamedTests) },
		"runningNotice": func() string { return finding.RunningNotice },
		"fixed":         func(x float64) string { return fmt.Sprintf("%.1f", x) },
	}).ParseFS(files, "*"))
})

// A Run is what the page shows.
type Run struct {
	*finding.Outcome
	// Profile is nil if nothing was recorded, and has no device if only commands were.
	Profile *data.Profile
	Base    string // files under this directory get relative names
	Scope   string // the flags that narrowed the checks
	Command string // as it was typed
}

// A view is the run as the templates need it.
type view struct {
	Run
	Errors, Warnings int
	Index            index
	Model            *model // nil without a model of the device
	Listings         []*listing
	Timeline         *timeline
	Wavefronts       *timeline
}

// A card is the box in which the page shows a finding.
type card struct {
	*finding.Finding
	link
	Body      string // as the terminal shows it
	KindIndex int    // into index.Kinds
}

// A link leads to a line of a listing.
type link struct{ Where, Anchor string }

// A model is what the profile says about the kernels.
type model struct {
	*data.Profile
	Leads     []lead
	Roofline  *roofline
	Resources []resource // of the slowest kernel
}

// A lead is advice about a line.
type lead struct {
	data.Advice
	link
	Saving string
}

// Write renders the page.
func Write(w io.Writer, run Run) error {
	v := view{
		Run:      run,
		Errors:   finding.Count(run.Findings, finding.Error),
		Warnings: finding.Count(run.Findings, finding.Warning),
	}
	printer := text.Printer{Base: run.Base}
	sources := listings{printer: printer}
	if p := run.Profile; p != nil {
		if p.Device != nil && len(p.Kernels) > 0 {
			v.Model = newModel(p, &sources)
		}
		v.Timeline = commandTimeline(p)
		v.Wavefronts = wavefrontTimeline(p)
	}
	var cards []card
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		for i := range run.Findings {
			if f := &run.Findings[i]; f.Severity == severity {
				_, body, _ := strings.Cut(printer.Finding(f), "\n")
				cards = append(cards, card{Finding: f, link: sources.addFinding(f), Body: body})
			}
		}
	}
	v.Index = newIndex(cards, printer)
	v.Listings = sources.finish(v.Model)
	return templates().Execute(w, v)
}

func newModel(p *data.Profile, sources *listings) *model {
	m := &model{Profile: p, Roofline: newRoofline(p), Resources: resources(p.Kernels[0])}
	for _, k := range p.Kernels {
		for _, line := range k.Lines {
			sources.addLine(line)
		}
	}
	for _, a := range p.Leads(3) {
		m.Leads = append(m.Leads, sources.addAdvice(a, render.Saving(&a, p.Seconds())))
	}
	return m
}

// withPrefix writes a quantity with three digits and an SI prefix, as in "1.25 GB/s".
func withPrefix(quantity float64, unit string) string {
	value, prefix := humanize.ComputeSI(quantity)
	if value < 999.5 {
		return strings.TrimSpace(fmt.Sprintf("%.3g %s%s", value, prefix, unit))
	}
	return strings.TrimSpace(fmt.Sprintf("%.0f %s%s", value, prefix, unit))
}

// percent, like number, leaves a cell of a table empty where nothing was counted.
func percent(fraction float64) string {
	switch {
	case math.IsNaN(fraction):
		return ""
	case fraction > 0 && fraction < 0.005:
		return "<1%"
	}
	return render.Percent(fraction)
}

func number(n uint64) string {
	if n == 0 {
		return ""
	}
	return render.Count(n)
}
