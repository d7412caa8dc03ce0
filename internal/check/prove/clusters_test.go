package prove

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/dev/testshort"
)

// unrolled repeats a piece of a function. In it, # stands for the number of the copy, and ^ for that of the one before.
func unrolled(piece string, copies int) string {
	var text strings.Builder
	for i := 1; i <= copies; i++ {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "^", fmt.Sprint(i-1)).Replace(piece) + "\n")
	}
	return text.String()
}

// possibleRaces counts the accesses that the facts leave to the race check.
func (r trial) possibleRaces(facts *Facts) (count int) {
	for i, v := range r.questions {
		if v.Op == ir.MayRace && facts.outcomes[i]&givesTrue != 0 {
			count++
		}
	}
	return count
}

func TestLongKernelsAreProvedLikeShortOnes(t *testing.T) {
	copies := testshort.AtMost(600, 2000)
	const update = "; r#:i1 = READS @out, to#, true; w#:i1 = WRITES @out, to#, true"
	for name, c := range map[string]struct{ before, piece string }{
		"a row for each copy":      {"", "row#:i64 = mul #, 32; to#:i64 = add word, row#" + update},
		"a row for each work-item": {"row:i64 = mul g, 10000", "at#:i64 = mul #, 4; to#:i64 = add row, at#" + update},
		"tiles": {"corner:i64 = mul g, 160", `y#:i64 = udiv #, 40; x#:i64 = urem #, 40; down#:i64 = mul y#, 1280
			right#:i64 = mul x#, 4; at#:i64 = add down#, right#; to#:i64 = add corner, at#` + update},
		"a running index": {"to0:i64 = add word, 0", "to#:i64 = add to^, 32" + update},
		"a running index with branches": {"to0:i64 = add word, 0",
			"to#:i64 = add to^, 32; c#:i1 = slt x, #; branch c#, then#, on#; then#:" + update + "; jump on#; on#:"},
		"a test of the id in each copy": {"", `c#:i1 = ult g, 4; branch c#, then#, on#
			then#:; row#:i64 = mul #, 16; to#:i64 = add word, row#` + update + "; jump on#; on#:"},
		"barriers": {"own:i64 = mul l, 4", `to#:i64 = add own, #; barrier 3; t#:i1 = WRITES @tile, to#, true
			w#:i1 = WRITES @out, word, true`},
		"a start that an input gives": {"n:i64 = and x, 4095; start:i64 = mul n, 4; to0:i64 = add word, start",
			"to#:i64 = add to^, 32" + update},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+c.before+"\n"+unrolled(c.piece, copies))
			if count := r.possibleRaces(r.Prove(r.launch)); count > 0 {
				t.Errorf("%d accesses may race", count)
			}
		})
	}
}

func TestAnUnrolledLoopHasACounter(t *testing.T) {
	r := newTrial(t, declarations+`jump head; head:; to0:i64 = phi entry: word, body: to16
		more:i1 = slt to0, 10000; branch more, body, end; body:
		`+unrolled("w#:i1 = WRITES @out, to^, true; to#:i64 = add to^, 32", 16)+"jump head; end:")
	if count := r.possibleRaces(r.Prove(r.launch)); count > 0 {
		t.Errorf("%d accesses may race", count)
	}
}

func TestOneRaceLeavesTheOtherAccessesProved(t *testing.T) {
	writes := unrolled("row#:i64 = mul #, 32; to#:i64 = add word, row#; w#:i1 = WRITES @out, to#, true", 700)
	r := newTrial(t, declarations+writes+
		"first:i1 = eq g, 0; branch first, alone, all; alone:; bad:i1 = READS @out, 3204, true at asked; jump all; all:")
	facts := r.Prove(r.launch)
	r.expect(t, facts, givesTrue)
	if count := r.possibleRaces(facts); count != 2 {
		t.Errorf("%d accesses may race, want the read and one write", count)
	}
}

func TestAccessesThatAreNotComparedMayRace(t *testing.T) {
	r := newTrial(t, declarations+unrolled("w#:i1 = WRITES @out, word, true", 5))
	a := r.analyse(r.launch, nil, nil)
	var singles []*cluster
	for _, access := range a.candidates {
		singles = append(singles, a.single(access))
	}
	all := gather(singles)
	(&overlapSearch{launchAnalysis: a, mayMeet: a.mayMeet}).compare(all, all)
	if slices.ContainsFunc(singles, func(c *cluster) bool { return !c.meetsOther }) {
		t.Error("an access is proved without a comparison")
	}
}

// A linearAccess is one that the work-items from first to last make at factor*id + constant, after so many barriers.
type linearAccess struct {
	first, last, factor, constant, phase int
	writes                               bool
}

func (x linearAccess) races(y linearAccess) bool {
	for i := x.first; i <= x.last; i++ {
		for j := y.first; j <= y.last; j++ {
			ordered := i == j || i/4 == j/4 && x.phase != y.phase
			if !ordered && (x.writes || y.writes) && x.factor*i+x.constant == y.factor*j+y.constant {
				return true
			}
		}
	}
	return false
}

// The clusters must find every access that has a race when all pairs of work-items are tried.
func TestClustersHideNoRace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	proved, racy := 0, 0
	for range 300 {
		text := declarations
		accesses := make([]linearAccess, 2+random.IntN(12))
		factors := [2]int{random.IntN(5), 1 + random.IntN(3)}
		step := 1 + random.IntN(24)
		phase := 0
		for i := range accesses {
			if random.IntN(4) == 0 {
				text += "barrier 3\n"
				phase++
			}
			x := linearAccess{first: random.IntN(8), factor: factors[min(random.IntN(6), 1)], phase: phase}
			x.last = x.first + random.IntN(8-x.first)
			x.constant = step*random.IntN(8) + random.IntN(2)
			x.writes = random.IntN(3) > 0
			accesses[i] = x
			piece := fmt.Sprintf(`a#:i1 = sle %d, g; b#:i1 = sle g, %d; c#:i1 = and a#, b#; branch c#, then#, on#
				then#:; s#:i64 = mul word, %d; to#:i64 = add s#, %d; q#:i1 = %s @out, to#, true; jump on#; on#:
				`, x.first, x.last, x.factor, 4*x.constant, map[bool]string{false: "READS", true: "WRITES"}[x.writes])
			text += strings.ReplaceAll(piece, "#", fmt.Sprint(i))
		}
		r := newTrial(t, text)
		mayRace := r.analyse(r.launch, nil, nil).findPossibleRaces()
		for i, x := range accesses {
			races, suspected := slices.ContainsFunc(accesses, x.races), mayRace[r.candidates[i].Value]
			switch {
			case races && !suspected:
				t.Fatalf("the race of access %d is proved away in\n%v", i, r.f)
			case races:
				racy++
			case !suspected:
				proved++
			}
		}
	}
	if proved < 500 || racy < 500 {
		t.Errorf("only %d accesses are proved, and %d race", proved, racy)
	}
}
