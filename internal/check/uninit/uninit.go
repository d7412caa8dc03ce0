// Package uninit finds uses of values that nobody has written, in the manner of MemorySanitizer
// (Stepanov and Serebryany, 2015).
//
// Each value that may be uninitialised gets a poison, which says which of its bits are, and where they came from.
// Memory keeps the same in shadows. Copying or computing with poison is no bug. It is reported only where it decides
// a branch or an address, is printed, serves as an event, or is stored to global memory:
//
//	int x;            // all bits of x are poisoned
//	int y = x & 0xff; // the lowest eight of y are
//	if (y >> 8) ...   // no finding
//	if (y > 5) ...    // a branch depends on an uninitialised value, which comes from 'x'
//
// Some poison may go to global memory without a finding, and stays unwritten there: bits that are only moved from a
// buffer, padding, and the unused elements of an array in a struct. See history.go, moves.go and landing.go.
package uninit

import (
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is the check that --checks calls uninit.
var Check = &check.Check{
	Name:    "uninit",
	Phase:   check.TrackValues,
	Enabled: check.WhenChosen(options.Uninit),
	Insert:  insert,
	Expand:  dropUnsetLandings,
	Rules:   []check.Rule{{Topic: useTopic.Topic, Classify: classify, Explain: explain, OnePerLine: true}},
}

// The shadows.
var (
	// Written has a bit set for each bit of its object that is initialised. That of a buffer outlives the launch.
	Written = ir.NewShadowField(ir.ShadowKind{Name: "written", Storage: ir.KeptWithBuffer})
	// taint is one I32 for a private or local object. It names the object that nobody
	// wrote, for the last uninitialised value that was stored in this one.
	taint = ir.NewShadowField(ir.ShadowKind{Name: "taint"})
	// history has, for each poisoned byte of a private or local object, its history xor copied. So the zeros that it
	// starts with are right for the bytes that nothing has been stored in.
	history = ir.NewShadowField(ir.ShadowKind{Name: "history"})
	// HasLanded is one byte for a buffer, which is set once the launch has left poison in it.
	HasLanded = ir.NewShadowField(ir.ShadowKind{Name: "haslanded"})
	// LandedBits has a bit set for each bit of a wholly written buffer that the launch has made unwritten.
	LandedBits = ir.NewShadowField(ir.ShadowKind{Name: "landedbits", Storage: ir.FreshForAliases})
)

// wholeObject is the granule of a shadow that has one cell.
const wholeObject = 1 << 32

// useTopic announces the use of an uninitialised value. Its text is one of the uses below.
var useTopic = ir.NewTopic[useArgs]("uninit")

type useArgs struct {
	Origin ir.KeyArg    // see poison
	Target ir.ObjectArg // of the access, or object 0 for any other use
}

const (
	branchUse  = "branch"
	addressUse = "address"
	storeUse   = "store"
	updateUse  = "update"
	printUse   = "print"
	eventUse   = "event"
)

// classify takes the origin, which is two short indices, for the tally's object.
func classify(_ *check.LaunchInfo, t *check.Tally) {
	t.Kind = finding.Uninitialized
	t.Object = uint32(useTopic.Args(t.First.Args).Origin)
}

// Origin returns, for a tally of this check, the object that nobody wrote,
// and the one that the value was last read from.
func Origin(t *check.Tally) (unwritten, lastRead uint32) {
	return t.Object & (1<<originBits - 1), t.Object >> originBits
}

// IsDecidedBy reports whether v is the branch, or the access, whose way or address a tally of this check is about.
func IsDecidedBy(v *ir.Value, t *check.Tally) bool {
	switch {
	case v.Pos != t.First.Pos:
		return false
	case t.First.Text == branchUse:
		return v.Op == ir.Branch
	}
	return t.First.Text == addressUse && (v.Op == ir.Touch || v.Op.IsAccess())
}

func explain(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	target := "an access"
	if object := useTopic.Args(t.First.Args).Target.Index(); object != 0 {
		target = info.Subject(object).String()
	}
	f.Message = map[string]string{
		branchUse:  "a branch depends on an uninitialised value",
		addressUse: fmt.Sprintf("the address in %s depends on an uninitialised value", target),
		storeUse:   "an uninitialised value is stored to " + target,
		updateUse:  "an atomic operation updates uninitialised memory in " + target,
		printUse:   "an uninitialised value is printed",
		eventUse:   "an uninitialised event is passed to an asynchronous copy or to wait_group_events",
	}[t.First.Text]

	unwritten, lastRead := Origin(t)
	subject := info.Subject(unwritten)
	subject.Describe(f)
	for i := range f.Related {
		f.Related[i].Role = "origin"
	}
	switch {
	case subject.View != nil:
		f.Detail = fmt.Sprintf("it comes from a part of %v that neither the host nor a kernel has written", subject)
		f.Hint = "write or fill the buffer first; a new buffer holds whatever the device had there, " +
			"and a copy of unwritten bytes is unwritten too"
	case subject.Title == builtins.AbsentSource:
		f.Detail = fmt.Sprintf("it comes from a %s whose source is %s", subject.Name, subject.Title)
		f.Hint = "the result is undefined if the source does not exist or does not make the call; " +
			"discard it there, or choose another source"
		f.Object = nil
		call := finding.Related{Role: "origin", Text: "the " + subject.Name + " is", Stack: check.Stack(subject.Pos)}
		f.Related = []finding.Related{call}
	case unwritten == 0:
		f.Detail = "it comes from a block of shared virtual memory that nobody has written"
		f.Object = nil
	case subject.Name == "" || subject.Name == "retval":
		f.Detail = "it comes from a function that ends without returning a value"
		f.Object = nil
	default:
		f.Detail = fmt.Sprintf("it comes from %v, which was read before it was written", subject)
	}
	if load := info.Subject(lastRead); load.Title != "" && load.Name == "" { // see pass.lastRead
		text := "the unwritten " + load.Title + " is read"
		related := finding.Related{Role: "origin", Text: text, Stack: check.Stack(load.Pos)}
		f.Related = slices.Insert(f.Related, 0, related)
	} else if lastRead != unwritten {
		f.Detail += fmt.Sprintf(", by way of %v", load)
	}
}
