package openclc

import (
	"regexp"
	"slices"
	"strings"
)

// numberWithComma matches a definition whose value is a number with a decimal comma, or else a list of two numbers.
var numberWithComma = regexp.MustCompile(`^\w+=[-+(]*\d+,\d+([eE][-+]?\d+)?[fFhH]?\)*$`)

// DecimalCommas returns the definitions among an input's options, such as "GAIN=1,5", in which a comma stands for a
// decimal point. It is told whether the input compiles.
//
// Only its use tells such a number from a list like SHAPE=16,16, so the input is compiled again with other definitions.
// If it compiles, the comma must be an operator wherever the macro is used. If not, it must compile with a point.
func DecimalCommas(input Input, compiles bool) []string {
	if !strings.Contains(input.Options, ",") {
		return nil
	}
	var candidates []string
	options, _ := splitOptions(input.Options)
	for _, o := range options {
		if o.name == "-D" && numberWithComma.MatchString(o.value) {
			candidates = append(candidates, o.value)
		}
	}
	if compiles {
		// Only the comma operator takes a void operand, and no source that uses the macro compiles with a stray @.
		return slices.DeleteFunc(candidates, func(definition string) bool {
			return !compilesWith(input, ",(void)0,", definition) || compilesWith(input, "@", definition)
		})
	}
	if len(candidates) > 0 && compilesWith(input, ".", candidates...) {
		return candidates
	}
	return nil
}

// compilesWith reports whether an input compiles if some text takes the place of the comma in some definitions.
func compilesWith(input Input, text string, definitions ...string) bool {
	input.Options += " -w"
	for _, definition := range definitions {
		name, _, _ := strings.Cut(definition, "=")
		input.Options += " -U" + name + " -D" + strings.Replace(definition, ",", text, 1)
	}
	_, err := Compile(input)
	return err == nil
}
