package report

import (
	"fmt"
	"strconv"

	"clinic/internal/core/finding"
)

// A repeatKey recognises a finding that the Reporter has had before, without the cost of locating it in the user's
// files and testing it against the suppressions. Findings with equal keys share a judgement,
// so the key must hold everything that a rule of suppression can test.
type repeatKey struct {
	site        finding.Site
	message     string
	call        string
	object      finding.Object
	frames      string
	otherFrames string
	creation    string
	accesses    string
	program     string
}

func repeatKeyOf(f *finding.Finding, programSource string) repeatKey {
	key := repeatKey{
		site:        f.Site(),
		message:     f.Message,
		call:        f.Call,
		frames:      describeFrames(f.OwnStack()),
		otherFrames: describeFrames(f.OtherCall()),
		program:     programSource,
	}
	if f.Object != nil {
		key.object = *f.Object
		key.creation = describeFrames(f.CreatingCall())
	}
	if f.Race != nil {
		key.accesses = describeAccesses(f.Race)
	}
	return key
}

// countBySerial counts a finding, and returns true, if each of its variants has a finding.Finding.Serial that has been
// reported before in the same test. That is all that reporting it again would do.
func (r *Reporter) countBySerial(f *finding.Finding, test string) bool {
	variants := f.Variants
	if len(variants) == 0 {
		variants = []finding.Finding{*f}
	}
	for i := range variants {
		if e, known := r.bySerial[variants[i].Serial]; !known || !r.meetings[meeting{e, test}] {
			return false
		}
	}
	for i := range variants {
		r.count(r.bySerial[variants[i].Serial], variants[i].Count)
	}
	return true
}

// noteSerials remembers the entry towards which the variants of a share have counted.
func (r *Reporter) noteSerials(s *share) {
	i, kept := r.index[s.identity]
	if !kept {
		return
	}
	if len(r.bySerial) >= maxRepeatKeys {
		clear(r.bySerial)
	}
	for _, v := range s.variants {
		// A serial says nothing of the host's stack, which places a finding that has no other.
		if v.Serial != 0 && !v.OnHost() && v.identity == s.identity {
			r.bySerial[v.Serial] = i
		}
	}
}

// describeAccesses turns the description of a race into a string.
func describeAccesses(race *finding.Race) string {
	description := fmt.Appendln(nil, race.AcrossGroups, race.Aliased)
	for _, access := range race.Accesses {
		description = append(description, describeFrames(access.Stack)...)
		description = append(description, '\n', byte(access.Part))
	}
	return string(description)
}

// describeFrames turns a stack into a string, which can be compared and hashed.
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
