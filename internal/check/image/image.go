// Package image finds pixels that are read or written outside an image, and image functions that do not suit
// an image's channel type. The built-in functions make both tests themselves, but know an image only by the address
// of its pixels. The pass turns their notices into ones that name the image's object.
package image

import (
	"fmt"
	"strings"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is a part of the check that --checks calls bounds.
var Check = &check.Check{
	Name:    "image",
	Phase:   check.TestValues,
	Enabled: check.WhenChosen(options.Bounds),
	Insert:  insert,
	Adopts:  []*ir.Topic{builtins.ImageTopic.Topic, builtins.ImageFormatTopic.Topic},
	Rules: []check.Rule{
		{Topic: outsideTopic.Topic, Classify: check.AboutObject(finding.OutOfBounds), Explain: explainOutside},
		{Topic: formatTopic.Topic, Classify: check.AboutObject(finding.AccessViolation), Explain: explainFormat},
	},
}

// These are builtins.ImageTopic and builtins.ImageFormatTopic with an object in place of the address.
var (
	outsideTopic = ir.NewVariadicTopic[imageArgs]("image")
	formatTopic  = ir.NewTopic[imageArgs]("image-format")
)

type imageArgs struct{ Image ir.ObjectArg }

func insert(f *ir.Function, _ *check.Inserted) {
	for v := range f.Values {
		notice := v.Notice()
		switch notice.Topic {
		case builtins.ImageTopic.Topic:
			notice.Topic = outsideTopic.Topic
		case builtins.ImageFormatTopic.Topic:
			notice.Topic = formatTopic.Topic
		default:
			continue
		}
		// In object form, the address is the sum of the object's ir.FieldAddress and an offset.
		start := v.Args[1].Args[0]
		v.Args[1] = start.Args[0]
		v.Aux = notice
	}
}

func explainOutside(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	subject.Describe(f)
	numbers := t.First.Numbers()[1:]
	coordinates, sizes := numbers[:len(numbers)/2], numbers[len(numbers)/2:]
	f.Message = fmt.Sprintf("out-of-bounds write to %v", subject)
	f.Detail = fmt.Sprintf("pixel (%s) lies outside the image, which has %s pixels", strings.Join(coordinates, ", "), strings.Join(sizes, " × "))
	if t.First.Extent.Mode == ir.Reads {
		f.Message = fmt.Sprintf("out-of-bounds read from %v", subject)
		f.Hint = "only a sampler that clamps or repeats may be given coordinates outside the image"
	}
}

func explainFormat(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	subject.Describe(f)
	f.Message = fmt.Sprintf("%s does not suit the channel type of %v", t.First.Text, subject)
	f.Hint = "signed integer channels need the functions that end in i, unsigned ones those in ui, " +
		"and all others those in f or h"
}
