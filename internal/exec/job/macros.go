package job

import (
	"slices"
	"sync"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
)

// macroNotes makes the notes that say from which macros the findings of a program were expanded.
type macroNotes struct {
	text *source.Definitions
	// preprocessed tells which definitions are in force. It runs Clang, and only for a finding at the name of a macro.
	// It gives nil if that fails, as it may for a program that was linked from parts.
	preprocessed func() *openclc.Macros
	known        map[faultyPlace][]finding.Related
}

type faultyPlace struct {
	kind  finding.Kind
	frame finding.Frame
}

func newMacroNotes(p *Program, d *device.Device) *macroNotes {
	whole := p.WholeSource(d)
	preprocess := func() *openclc.Macros {
		macros, _ := openclc.ReadMacros(openclc.Input{Source: whole, Options: p.Options}.For(d))
		return macros
	}
	return &macroNotes{
		text: source.FindDefinitions(whole), preprocessed: sync.OnceValue(preprocess),
		known: map[faultyPlace][]finding.Related{},
	}
}

// addTo adds the notes to a finding and its variants. It copies their lists, which a later launch may reuse.
func (m *macroNotes) addTo(f *finding.Finding) {
	if len(f.Stack) == 0 {
		return
	}
	place := faultyPlace{f.Kind, f.Stack[0]}
	notes, known := m.known[place]
	if !known {
		notes = m.text.Expansions(place.kind, place.frame, m.resolve)
		m.known[place] = notes
	}
	if len(notes) == 0 {
		return
	}
	f.Related = slices.Concat(f.Related, notes)
	f.Variants = slices.Clone(f.Variants)
	for i := range f.Variants {
		m.addTo(&f.Variants[i])
	}
}

// resolve is a source.Resolver.
func (m *macroNotes) resolve(name string, at finding.Frame) (file string, line int, known bool) {
	macros := m.preprocessed()
	if macros == nil {
		return "", 0, false
	}
	file, line = macros.Definition(name, at.File, at.Line)
	return file, line, true
}
