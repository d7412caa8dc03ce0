package report

import (
	"strconv"

	"clinic/internal/core/finding"
)

// An arrival is all that decides which entry a finding counts towards, before any file is read.
// It must hold everything that a rule of suppression can test.
type arrival struct {
	site        finding.Site
	message     string
	object      finding.Object
	frames      string
	otherFrames string
	program     string
}

func arrivalOf(f *finding.Finding, programSource string) arrival {
	a := arrival{
		site:        f.Site(),
		message:     f.Message,
		frames:      describeFrames(f.OwnStack()),
		otherFrames: describeFrames(f.OtherCall()),
		program:     programSource,
	}
	if f.Object != nil {
		a.object = *f.Object
	}
	return a
}

func describeFrames(stack finding.Stack) string {
	var description []byte
	for _, frame := range stack {
		// A line of a program may span several lines of its file, so the column matters too.
		for _, number := range []uint64{uint64(frame.Line), uint64(frame.Column), frame.Offset} {
			description = append(strconv.AppendUint(description, number, 10), 0)
		}
		for _, name := range []string{frame.File, frame.Function, frame.Module} {
			description = append(append(description, name...), 0)
		}
	}
	return string(description)
}
