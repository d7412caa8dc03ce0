package cl

import (
	"fmt"

	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
)

// Link joins compiled objects and libraries into a new program. If the arguments are valid but the linking fails, it
// returns both the program, which has the log, and an error. The function done is given the new program, and returns
// the callback for the end of the link, or nil.
func (c *Context) Link(
	at finding.HostCall, options string, inputs []*Program, done func(*Program) func(),
) (*Program, error) {
	b := &build{
		binary:     binary{kind: Executable, options: options},
		badOptions: InvalidLinkerOptions, failure: LinkProgramFailure,
	}
	library, err := openclc.ParseLinkOptions(options)
	if err != nil {
		return nil, InvalidLinkerOptions.Because("%v", err)
	}
	if library {
		b.kind = Library
	}
	var modules [][]byte
	for i, input := range inputs {
		if input.Context != c {
			return nil, ofAnotherContext(fmt.Sprintf("input_programs[%d]", i), input)
		}
		if kind := input.BinaryType(); kind != CompiledObject && kind != Library {
			return nil, InvalidOperation.Because("input_programs[%d] is neither a compiled object nor a library", i).
				Hinting("its clCompileProgram must have succeeded; clBuildProgram makes an executable").
				withRelated(creation(input))
		}
		modules = append(modules, input.binary.bitcode)
		b.source += input.binary.source
		b.unsequenced += input.binary.unsequenced
		b.options += " " + input.binary.options
	}
	b.recipe = linkedRecipe(inputs, options)
	p := c.newProgram(at, fromLinker)
	return p, p.perform(b, options, done(p), func() (err error) {
		b.bitcode, err = bitcode.Link(modules...)
		return b.logged(err)
	})
}

// linkedRecipe returns the recipe of a linked program, which lists the units of all its inputs, those inside libraries
// included. It returns nil unless every input has a recipe.
func linkedRecipe(inputs []*Program, options string) *source.Recipe {
	linked := &source.Recipe{Linked: true, LinkOptions: options}
	for _, input := range inputs {
		if input.binary.recipe == nil {
			return nil
		}
		linked.Units = append(linked.Units, input.binary.recipe.Units...)
	}
	return linked
}
