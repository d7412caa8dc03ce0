package report

import (
	"cmp"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/report/suppress"
)

// A finding may stand for several variants, such as the calls of a function that has a bug. Each variant is tested
// against the suppressions by itself, so that a rule for one call does not hide another. The variants that remain are
// still reported as one finding.

// A judgement is what the Reporter has concluded about one variant.
type judgement struct {
	identity
	key suppress.Key
	// known is the finding.Finding.Known of the variant.
	known string
	// newSuspect is set for a race that is reported only because of an access that was not seen to race.
	newSuspect *finding.Related
	// recorded says that Reporter.unrecorded has dealt with it.
	recorded bool
}

// A judgedVariant is a variant that has not been located, with its judgement.
type judgedVariant struct {
	finding.Finding
	*judgement
}

// A share is all the variants of a finding that are left out for one reason, or all that are not left out.
type share struct {
	identity
	// shown stands for them all in messages and reports. It has their total count, and has not been located.
	shown    finding.Finding
	variants []judgedVariant
}

// divide returns the shares of a finding. If there is one that is not left out, it comes first.
func (r *Reporter) divide(f *finding.Finding, programSource string) (shares []share) {
	var byOmission [knownInLibrary + 1][]judgedVariant
	for _, variant := range f.Split() {
		judged := judgedVariant{variant, r.judge(&variant, programSource)}
		byOmission[judged.leftOut] = append(byOmission[judged.leftOut], judged)
	}
	for _, variants := range byOmission {
		if len(variants) > 0 {
			shares = append(shares, shareOf(f, variants))
		}
	}
	return shares
}

// shareOf describes some variants of a finding by the first, preferring one that no rule knows of.
func shareOf(f *finding.Finding, variants []judgedVariant) share {
	first := max(0, slices.IndexFunc(variants, func(v judgedVariant) bool { return v.newSuspect == nil }))
	lead := variants[first]
	s := share{identity: lead.identity, shown: lead.Finding, variants: variants}
	if first == 0 && len(variants) == len(f.Variants) {
		s.shown = *f // unlike its first variant, this says how far all the occurrences went
		s.shown.Variants = nil
	}
	s.shown.Known = lead.known
	s.shown.Count = 0
	for _, v := range variants {
		s.shown.Count += v.Count
	}
	if lead.newSuspect != nil {
		s.shown.Related = append(slices.Clone(s.shown.Related), *lead.newSuspect)
	}
	return s
}

// judge locates a variant and tests it against the suppressions, unless the same one has come before.
func (r *Reporter) judge(variant *finding.Finding, programSource string) *judgement {
	key := repeatKeyOf(variant, programSource)
	if known := r.repeats[key]; known != nil {
		return known
	}
	f := r.located(variant, programSource)
	j := &judgement{identity: identity{Site: f.Site()}, key: suppress.KeyOf(&f), known: suppress.Known(&f)}
	switch {
	case r.rules.Covers(&f):
		j.leftOut = suppressed
	case j.known != "" && !r.options.ShowKnown:
		j.leftOut = knownInLibrary
	case r.isInBaseline(&f):
		j.leftOut = inBaseline
	default:
		j.newSuspect = cmp.Or(r.rules.NewSuspect(&f), r.baseline.NewSuspect(&f))
	}
	if len(r.repeats) >= maxRepeatKeys {
		clear(r.repeats)
	}
	r.repeats[key] = j
	return j
}

// located returns a copy of a finding whose frames are placed in the user's files.
func (r *Reporter) located(f *finding.Finding, programSource string) finding.Finding {
	clone := f.Clone()
	r.finder.Locate(&clone, programSource)
	return clone
}

// shownForm is located for a finding that has been judged, and goes to the user.
func (r *Reporter) shownForm(f *finding.Finding, programSource string) finding.Finding {
	shown := r.located(f, programSource)
	shown.PassOverBindings()
	return shown
}

// unrecorded returns the variants of a share that would need a suppression which no recorded variant needs,
// and takes them for recorded from then on.
func (r *Reporter) unrecorded(s *share) (variants []judgedVariant) {
	for _, v := range s.variants {
		if !v.recorded && v.leftOut == notLeftOut && !r.recordedKeys[v.key] && len(r.recordedKeys) < maxVariants {
			r.recordedKeys[v.key] = true
			variants = append(variants, v)
		}
		v.recorded = true
	}
	return variants
}

// entryOf returns the entry for a share. It carries some variants, for --generate-suppressions to make rules from.
func (r *Reporter) entryOf(s *share, variants []judgedVariant, programSource string) entry {
	f := r.shownForm(&s.shown, programSource)
	if len(s.variants) > 1 {
		for _, v := range variants {
			f.Variants = append(f.Variants, r.shownForm(&v.Finding, programSource))
		}
	}
	return entry{Finding: f, LeftOut: s.leftOut}
}
