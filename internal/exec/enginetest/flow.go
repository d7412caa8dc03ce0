package enginetest

var flowTests = []test{
	{"DivergentLoop", testDivergentLoop},
	{"UniformValueLeavesDivergentLoop", testUniformValueLeavesDivergentLoop},
	{"PhisChangeAtOnce", testPhisChangeAtOnce},
	{"IrreducibleLoop", testIrreducibleLoop},
	{"BarrierInLoop", testBarrierInLoop},
	{"BarrierInUniformBranch", testBarrierInUniformBranch},
	{"BarrierReachedByTwoPaths", testBarrierReachedByTwoPaths},
}

// The loop has two back edges and two exits, one of which returns.
func testDivergentLoop(t *suite) {
	t.compute(`
  jump head
head:
  x:i64 = phi entry: id, even: half, odd: tripled
  steps:i64 = phi entry: 0, even: next, odd: next
  more:i1 = ult 1, x
  branch more, body, done
body:
  next:i64 = add steps, 1
  low:i1 = trunc x
  branch low, check, even
even:
  half:i64 = lshr x, 1
  jump head
check:
  large:i1 = ult 200, x
  branch large, escape, odd
odd:
  thrice:i64 = mul x, 3
  tripled:i64 = add thrice, 1
  jump head
escape:
  write @out, own, true, x
  return
done:
  write @out, own, true, steps
  return`, line(150, 75), func(x uint64) (steps uint64) {
		for ; x > 1; steps++ {
			switch {
			case x%2 == 0:
				x /= 2
			case x > 200:
				return x
			default:
				x = 3*x + 1
			}
		}
		return steps
	})
}

func testUniformValueLeavesDivergentLoop(t *suite) {
	t.compute(`
  jump loop
loop:
  i:i64 = phi entry: 0, loop: next
  square:i64 = mul i, i
  next:i64 = add i, 1
  more:i1 = ult i, lid
  branch more, loop, done
done:
  write @out, own, true, square
  return`, line(42, 21), func(id uint64) uint64 { return (id % 21) * (id % 21) })
}

func testPhisChangeAtOnce(t *suite) {
	t.compute(`
  jump loop
loop:
  a:i64 = phi entry: 1, loop: b
  b:i64 = phi entry: 2, loop: c
  c:i64 = phi entry: 3, loop: a
  same:i64 = phi entry: 100, loop: same
  i:i64 = phi entry: 0, loop: next
  next:i64 = add i, 1
  more:i1 = ult i, id
  branch more, loop, done
done:
  sum:i64 = add a, same
  write @out, own, true, sum
  return`, line(20, 20), func(id uint64) uint64 { return 101 + id%3 })
}

func testIrreducibleLoop(t *suite) {
	t.compute(`
  odd:i1 = trunc id
  branch odd, add, double
add:
  a:i64 = phi entry: id, double: doubled
  added:i64 = add a, 3
  small:i1 = ult added, 500
  branch small, double, done
double:
  d:i64 = phi entry: id, add: added
  doubled:i64 = shl d, 1
  jump add
done:
  write @out, own, true, added
  return`, line(66, 33), func(x uint64) uint64 {
		if x%2 == 0 {
			x *= 2
		}
		for x += 3; x < 500; x += 3 {
			x *= 2
		}
		return x
	})
}

// Each round passes a value to the next work-item, while others live on in registers and private memory.
func testBarrierInLoop(t *suite) {
	for _, size := range []uint64{1, 3, 16, 100} {
		l := t.compute(`
  object @ring local size 800 align 8
  object @kept private size 8 align 8
  size:i64 = localsize[0]
  slot:i64 = mul lid, 8
  after:i64 = add lid, 1
  neighbour:i64 = urem after, size
  theirs:i64 = mul neighbour, 8
  high:i64 = shl id, 32
  write @kept, 0, true, high
  jump loop
loop:
  x:i64 = phi entry: id, loop: passed
  i:i32 = phi entry: 0, loop: next
  write @ring, slot, true, x
  barrier 1
  passed:i64 = read @ring, theirs, true
  barrier 1
  next:i32 = add i, 1
  more:i1 = ult next, 5
  branch more, loop, done
done:
  kept:i64 = read @kept, 0, true
  both:i64 = or kept, passed
  write @out, own, true, both
  return`, line(3*size, size), func(id uint64) uint64 { return id<<32 | (id/size*size + (id+5)%size) })
		t.equal(l.divergences, []divergence(nil))
	}
}

func testBarrierInUniformBranch(t *suite) {
	l := t.compute(`
  object @last local size 8 align 8
  group:i64 = groupid[0]
  odd:i1 = trunc group
  branch odd, share, done
share:
  writer:i1 = eq lid, 69
  write @last, 0, writer, id
  barrier 1 at k.cl:1:1
  shared:i64 = read @last, 0, true
  jump done
done:
  x:i64 = phi entry: id, share: shared
  write @out, own, true, x
  return`, line(280, 70), func(id uint64) uint64 {
		if id/70%2 == 0 {
			return id
		}
		return id/70*70 + 69
	})
	t.equal(l.divergences, []divergence(nil))
}

func testBarrierReachedByTwoPaths(t *suite) {
	l := t.compute(`
  object @sum local size 8 align 8
  odd:i1 = trunc id
  branch odd, count, wait
count:
  old:i64 = update[add] @sum, 0, true, 1, 0
  jump wait
wait:
  x:i64 = phi entry: 0, count: 1000
  barrier 1 at k.cl:1:1
  sum:i64 = read @sum, 0, true
  both:i64 = add x, sum
  write @out, own, true, both
  return`, line(140, 70), func(id uint64) uint64 { return id%2*1000 + 35 })
	t.equal(l.divergences, []divergence(nil))
}
