package debug

import (
	"fmt"
	"slices"
	"sync"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/expr"
)

// A preprocessor expands the macros of a program in the user's expressions. It is safe for concurrent use.
type preprocessor struct {
	units []translationUnit

	mutex  sync.Mutex
	parsed map[placedText]*expr.Expression // a cache, as a condition may be tested a million times
}

// A translationUnit is the source of a program, or of one of the parts that it was linked from.
type translationUnit struct {
	name   string                 // the file that positions in its own text have, unless that is openclc.SourceName
	macros func() *openclc.Macros // gives nil if the text cannot be preprocessed
}

type placedText struct {
	text string
	at   *ir.Pos
}

func newPreprocessor(p *job.Program, d *device.Device) *preprocessor {
	units := []source.Unit{{Source: p.Source, Options: p.Options}}
	if p.Recipe != nil {
		units = p.Recipe.Units
	}
	pre := &preprocessor{parsed: map[placedText]*expr.Expression{}}
	for _, unit := range units {
		read := func() *openclc.Macros {
			// A program in assembly has no macros, and its other names must still work.
			macros, _ := openclc.ReadMacros(openclc.Input{Source: unit.Source, Options: unit.Options}.For(d))
			return macros
		}
		pre.units = append(pre.units, translationUnit{unit.Name, sync.OnceValue(read)})
	}
	return pre
}

// expand returns a text with its macros expanded as they would be at a place.
func (p *preprocessor) expand(text string, at *ir.Pos) (string, error) {
	file := at.File
	units := p.units
	if i := slices.IndexFunc(units, func(u translationUnit) bool { return u.name == at.File }); i >= 0 {
		file = openclc.SourceName
		units = units[i : i+1]
	}
	words := expr.Words(text)
	var chosen *openclc.Macros // the unit that has the place, or else any that has the macros
	for _, unit := range units {
		macros := unit.macros()
		if macros != nil && macros.HasAny(words) && (chosen == nil || macros.Covers(file, at.Line)) {
			chosen = macros
		}
	}
	if chosen == nil {
		return text, nil
	}
	return chosen.Expand(text, file, at.Line)
}

// parse is expr.Parse after expand.
func (p *preprocessor) parse(text string, at *ir.Pos) (*expr.Expression, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if e := p.parsed[placedText{text, at}]; e != nil {
		return e, nil
	}
	expanded, err := p.expand(text, at)
	if err != nil {
		return nil, err
	}
	e, err := expr.Parse(expanded)
	if err != nil && expanded != text {
		return nil, fmt.Errorf("with its macros expanded, this is %q: %w", expanded, err)
	}
	p.parsed[placedText{text, at}] = e
	return e, err
}

// parseQuery is parse for an expression that must not be an assignment.
func (p *preprocessor) parseQuery(text string, at *ir.Pos) (*expr.Expression, error) {
	e, err := p.parse(text, at)
	if err == nil && e.Assigns() {
		return nil, expr.ErrAssigns
	}
	return e, err
}
