package check

import (
	"fmt"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// insertImages names the image by its object, where the built-in functions could only give its address.
func insertImages(f *ir.Function, wanted bool) {
	for v := range f.Values {
		if notifies(builtins.ImageTopic.Topic)(v) || notifies(builtins.ImageFormatTopic.Topic)(v) {
			start := v.Args[1].Args[0]
			if v.Args[1] = start.Args[0]; !wanted {
				v.Args[0] = f.Bool(false)
			}
		}
	}
}

func explainImage(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject, e := s.Subject(t.object), &t.first
	dimensions := len(e.args) / 2
	var at, size string
	for d := range dimensions {
		at, size = at+", "+e.operand(1+d), size+" × "+e.operand(1+dimensions+d)
	}
	subject.describe(f)
	f.Message = fmt.Sprintf("out-of-bounds write to %v", subject)
	f.Detail = fmt.Sprintf("pixel (%s) lies outside %s", at[len(", "):], size[len(" × "):])
	if e.Extent.Mode == ir.Reads {
		f.Message = fmt.Sprintf("out-of-bounds read from %v", subject)
		f.Hint = "only a sampler that clamps or repeats may be given coordinates outside the image"
	}
}

func explainImageFormat(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject := s.Subject(t.object)
	subject.describe(f)
	f.Message = fmt.Sprintf("%s does not suit the channel type of %v", t.first.Text, subject)
	f.Hint = "signed integer channels need the functions that end in i, unsigned ones those in ui, and all others those in f or h"
}
