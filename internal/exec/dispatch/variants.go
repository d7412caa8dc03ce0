package dispatch

// Compiling a variant often takes longer than all launches of the kernel together. So a launch uses any machine code
// that is right for it, even if that checks more than the launch needs. Such code is called a stand-in. Code is made to
// measure only when so much time has been spent in stand-ins that it can be expected to pay.

import (
	"slices"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
)

// A launchShape is what machine code depends on besides the prover's facts.
type launchShape struct {
	local        [3]uint64
	maxGroups    uint64
	smallBuffers bool
}

const (
	// variantsBeforeAllTests is how many variants of one shape may leave out tests that some launch might need.
	variantsBeforeAllTests = 4
	// exactVariants is how many variants of one shape may leave out stamps that an earlier one has.
	exactVariants = 6
	// eagerVariants is how many variants of one shape are made to measure at once, if the user insists on the JIT.
	eagerVariants = 8
	// fullRow is how many work-items in a row fill a register. Code with shorter rows may be several times slower.
	fullRow   = 16
	maxWishes = 16
)

// patienceWith says how long launches run in a stand-in, as a multiple of the time that it took to compile. The more
// needless work it does, the sooner it is replaced. A kernel that has run for some time is expected to run for longer.
var patienceWith = [...]float64{prove.NoSurplus: 4, prove.Tests: 4, prove.Shadows: 0.25, prove.Stamps: 0.125}

// patienceBeforeCompiling is the same for a stand-in that is still interpreted. It is less than a payoff waits for, so
// that the code which is compiled is the better one.
const patienceBeforeCompiling = 0.1

// A choice is the code for the launches of a plan.
type choice struct {
	code *code // nil until it is needed
	wish *wish // nil unless the code is a stand-in
	// The choice holds for launches of this shape, until more variants than these have been compiled.
	shape    launchShape
	compiled int
}

// A wish is for code that is made to measure. Plans with equal facts share it.
type wish struct {
	shape launchShape
	facts *prove.Facts
	spent time.Duration // in stand-ins
	// wasCompiled says that an earlier run has left the code in the cache.
	wasCompiled bool

	// surplus is that of the stand-in which was last asked about.
	standIn *code
	surplus prove.Surplus
}

func (d *Dispatcher) shapeOf(launch *engine.Launch) launchShape {
	return launchShape{
		local:        launch.Grid.Local,
		maxGroups:    min(jit.GroupsToMerge(&launch.Grid), d.groupsPerVector(&launch.Grid)),
		smallBuffers: jit.HasSmallBuffers(d.f, launch),
	}
}

// codeFor returns the variant for a launch of a plan, which it makes if no earlier one serves.
func (d *Dispatcher) codeFor(launch *engine.Launch, p *plan) (_ *code, err error) {
	shape := d.shapeOf(launch)
	if p.code == nil || p.shape != shape || p.compiled != d.compiled {
		p.choice = choice{shape: shape, compiled: d.compiled, code: d.findVariant(shape, p.facts)}
		if p.code, err = d.improveOn(p.code, shape, p.facts); err != nil {
			return nil, err
		}
		p.wish = d.wishFor(shape, p.facts, p.code)
	}
	if p.wish != nil && d.isDue(p.wish, p.code, operationsOf(p, launch)) {
		p.code, err = d.grant(p.wish, p.code)
		p.wish = nil
	}
	return p.code, err
}

// improveOn takes the result of findVariant. Unless that is machine code, it prefers a variant that an earlier run has
// compiled, and that needs no more stamps. If there is neither, it makes one.
func (d *Dispatcher) improveOn(found *code, shape launchShape, facts *prove.Facts) (*code, error) {
	if found != nil && found.machine != nil {
		return found, nil
	}
	if compiled := d.archive.findCompiled(shape, facts); compiled != nil {
		if d.prover.Surplus(compiled, facts) < prove.Stamps {
			return d.exactVariant(shape, compiled)
		}
	}
	if found != nil {
		return found, nil
	}
	return d.addVariant(shape, facts)
}

// exactVariant returns the code that is made to measure for some facts, which it makes if there is none.
func (d *Dispatcher) exactVariant(shape launchShape, facts *prove.Facts) (*code, error) {
	if c, found := d.variants.FindAmong(shape, facts, func(c *code) bool { return facts.Covers(c.facts) }); found {
		return c, nil
	}
	return d.variants.AddExact(shape, facts, func(*prove.Facts) (*code, error) { return d.newCode(shape, facts) })
}

// operationsOf estimates how many operations a launch executes.
func operationsOf(p *plan, launch *engine.Launch) float64 {
	return p.facts.Work * float64(engine.Volume(launch.Grid.Global))
}

// findVariant returns the best code for some facts, or nil. It prefers machine code, even if that puts fewer groups in
// a vector than the shape allows.
func (d *Dispatcher) findVariant(shape launchShape, facts *prove.Facts) *code {
	isCompiled := func(c *code) bool { return c.machine != nil }
	for _, suits := range []func(*code) bool{isCompiled, func(*code) bool { return true }} {
		for narrower := shape; narrower.maxGroups > 0; narrower.maxGroups /= 2 {
			if c, found := d.variants.FindAmong(narrower, facts, suits); found {
				return c
			}
		}
	}
	return nil
}

// addVariant makes code for facts that no variant of a shape covers. If earlier launches needed other tests, later ones
// may too. So the code serves those as well, as far as that takes no more stamps.
func (d *Dispatcher) addVariant(shape launchShape, facts *prove.Facts) (*code, error) {
	general := facts
	for c := range d.variants.All {
		if joined := general.Join(c.facts); d.prover.Surplus(joined, facts) < prove.Stamps {
			general = joined
		}
	}
	if d.variants.Count(shape) >= variantsBeforeAllTests {
		general = d.prover.WithAllTests(general)
	}
	return d.variants.Add(shape, general, func(facts *prove.Facts) (*code, error) { return d.newCode(shape, facts) })
}

// wishFor returns the wish that some code leaves, or nil if it is made to measure.
func (d *Dispatcher) wishFor(shape launchShape, facts *prove.Facts, c *code) *wish {
	if c.shape == shape && facts.Covers(c.facts) {
		return nil
	}
	isSame := func(w *wish) bool { return w.shape == shape && w.facts.Equals(facts) }
	if i := slices.IndexFunc(d.wishes, isSame); i >= 0 {
		return d.wishes[i]
	}
	w := &wish{shape: shape, facts: facts, wasCompiled: d.archive.wasCompiled(shape, facts)}
	d.wishes = slices.Insert(d.wishes[:min(len(d.wishes), maxWishes-1)], 0, w)
	return w
}

// isDue reports whether to grant a wish, rather than to run a launch of so many operations in a stand-in.
func (d *Dispatcher) isDue(w *wish, standIn *code, operations float64) bool {
	if w.standIn != standIn {
		w.standIn = standIn
		w.surplus = d.prover.Surplus(standIn.facts, w.facts)
		if standIn.shape != w.shape && standIn.shape.local[0]*standIn.shape.maxGroups < fullRow {
			w.surplus = max(w.surplus, prove.Shadows)
		}
	}
	patience := patienceWith[w.surplus]
	switch {
	case d.failures.err != nil:
		return false
	case d.settings.Engine == options.JIT: // the user wants to see all that it can do
		return w.surplus > prove.Tests && d.variants.Count(w.shape) < eagerVariants
	case standIn.machine == nil && w.surplus > prove.Tests:
		patience = patienceBeforeCompiling
	}
	price := priceOf(standIn.f.Size(), w.wasCompiled)
	return float64(w.spent)+standIn.perOperation*operations >= patience*float64(price)
}

// grant returns the code that is wished for. It is compiled as soon as the stand-in was, or would have been.
func (d *Dispatcher) grant(w *wish, standIn *code) (*code, error) {
	c, err := d.exactVariant(w.shape, w.facts)
	if err != nil {
		return nil, err
	}
	c.payoff.spent += w.spent
	w.spent = 0
	if standIn.machine != nil {
		c.payoff.makeDue()
	}
	return c, nil
}
