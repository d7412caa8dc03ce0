package enginetest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

var valueTests = []test{
	{"Arithmetic", testArithmetic},
	{"WorkItemFunctions", testWorkItemFunctions},
	{"Notify", testNotify},
	{"DivisionByOneNumber", testDivisionByOneNumber},
	{"LongDivision", testLongDivision},
}

var numberTypes = []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64}

// edgeValues returns the bits of numbers at which operations tend to go wrong.
func edgeValues(t ir.Type) (values []uint64) {
	if t.IsInt() {
		sign, width := uint64(1)<<(t.Bits()-1), uint64(t.Bits())
		for _, n := range []uint64{0, 1, 2, 7, width - 1, width, width + 1, sign - 1, sign, sign + 1,
			sign | sign>>24 | 1, t.Mask(), t.Mask() - 6, 0x9e3779b97f4a7c15, 0x7c00} {
			values = append(values, n&t.Mask())
		}
		return values
	}
	for _, x := range []float64{
		0, 0.5, 1, 2.5, 1.0 / 3, 255.5, 65520, 6e-8, 1 << 31, 1 << 63, 1 << 64, 1e-40, 5e-324, 3e38,
		math.Inf(1), math.NaN(),
	} {
		for _, x := range []float64{x, -x} {
			values = append(values, ir.Evaluator(ir.FConv, t, ir.F64)(math.Float64bits(x), 0, 0))
		}
	}
	return values
}

// An operation is a line of IR on the values a, b, c and p.
type operation struct {
	op     ir.Op
	result ir.Type
	args   string
}

// operationsOn returns all arithmetic that the verifier allows on a type.
func operationsOn(operand ir.Type) (valid []operation) {
	for op := ir.Add; op.IsArithmetic(); op++ {
		for _, result := range numberTypes {
			for _, args := range []string{"a", "a, b", "a, b, c", "p, b, c"} {
				functions, err := ir.Parse(fmt.Sprintf(
					"func f() {\nentry:\na:%[1]v = undef\nb:%[1]v = undef\nc:%[1]v = undef\n"+
						"p:i1 = undef\nx:%v = %v %s\nreturn\n}",
					operand, result, op, args))
				if err == nil && ir.Verify(functions[0]) == nil {
					valid = append(valid, operation{op, result, args})
				}
			}
		}
	}
	return valid
}

// testArithmetic compares every operation with ir.Evaluator, for each pair of edge values.
func testArithmetic(t *suite) {
	for _, operand := range numberTypes {
		values, operations := edgeValues(operand), operationsOn(operand)
		var in []uint64
		for i, a := range values {
			for j, b := range values {
				in = append(in, a, b, values[(3*i+5*j)%len(values)], uint64(i+j)%2)
			}
		}
		n := uint64(len(in) / 4)
		out := make([]uint64, int(n)*len(operations))
		t.prepare(arithmeticKernel(operand, operations, n), line(n, uint64(len(values))), out, in).run()
		for i, o := range operations {
			evaluate := ir.Evaluator(o.op, o.result, operand)
			for j, got := range out[uint64(i)*n:][:n] {
				args := slices.Clone(in[4*j:][:3])
				if o.args[0] == 'p' {
					args[0] = in[4*j+3]
				}
				if want := evaluate(args[0], args[1], args[2]); got != want && (!o.isNaN(got) || !o.isNaN(want)) {
					t.Errorf("%v to %v of the %v %#x = %#x, want %#x", o.op, o.result, operand, args, got, want)
					break
				}
			}
		}
	}
}

func (o operation) isNaN(bits uint64) bool {
	if o.op == ir.FloatToHalf {
		return bits&0x7fff > 0x7c00
	}
	return o.result.IsFloat() && ir.Evaluator(ir.FUnordered, ir.I1, o.result)(bits, bits, 0) != 0
}

func arithmeticKernel(operand ir.Type, operations []operation, items uint64) string {
	lines := []string{prologue, "object @in global align 8 param 1 buffer", "row:i64 = mul id, 32"}
	emit := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for i, t := range []ir.Type{operand, operand, operand, ir.I1} {
		name := "abcp"[i]
		emit("%c.at:i64 = add row, %d", name, 8*i)
		if t == ir.I1 {
			emit("%[1]c.byte:i8 = read @in, %[1]c.at, true\n%[1]c:i1 = trunc %[1]c.byte", name)
		} else {
			emit("%[1]c:%v = read @in, %[1]c.at, true", name, t)
		}
	}
	for i, o := range operations {
		if o.result == ir.I1 {
			emit("bit%[1]d:i1 = %v %s\nx%[1]d:i8 = zext bit%[1]d", i, o.op, o.args)
		} else {
			emit("x%d:%v = %v %s", i, o.result, o.op, o.args)
		}
		emit("at%[1]d:i64 = add own, %d\nwrite @out, at%[1]d, true, x%[1]d", i, uint64(i)*items*8)
	}
	return strings.Join(lines, "\n") + "\nreturn"
}

func testWorkItemFunctions(t *suite) {
	body, names := "\nentry:\ndim:i32 = workdim\n", "dim"
	for d := range 3 {
		for _, op := range []ir.Op{ir.GlobalID, ir.LocalID, ir.GroupID, ir.GlobalSize, ir.LocalSize, ir.GlobalOffset} {
			body += fmt.Sprintf("%[1]v%[2]d:i64 = %[1]v[%[2]d]\n", op, d)
			names += fmt.Sprintf(", %v%d", op, d)
		}
	}
	l := t.prepare(body+"notify[ids] true, "+names+"\nreturn", engine.Grid{})
	for _, grid := range []engine.Grid{
		line(3, 1),
		line(134, 67),
		{Dimensions: 2, Offset: [3]uint64{1 << 32, 5}, Global: [3]uint64{32, 6, 1}, Local: [3]uint64{16, 3, 1}},
		{Dimensions: 3, Offset: [3]uint64{7, 8, 9}, Global: [3]uint64{6, 10, 4}, Local: [3]uint64{3, 5, 2}},
	} {
		var want []notice
		for group := range grid.GroupCount() {
			for local := range grid.GroupSize() {
				g, id := engine.Coordinates(group, grid.Groups()), engine.Coordinates(local, grid.Local)
				args := []uint64{uint64(grid.Dimensions)}
				for d := range 3 {
					global := grid.Offset[d] + g[d]*grid.Local[d] + id[d]
					args = append(args, global, id[d], g[d], grid.Global[d], grid.Local[d], grid.Offset[d])
				}
				want = append(want, notice{"ids", engine.Item{Group: group, Local: local}, args})
			}
		}
		l.Grid = grid
		l.notices = nil
		l.run()
		t.equal(l.sortedNotices(), want)
	}
}

// sortedNotices returns the notices by work-item, and then in the order in which they came.
func (l *launch) sortedNotices() []notice {
	number := func(n notice) int { return int(n.Item.Group*l.Grid.GroupSize() + n.Item.Local) }
	return slices.SortedStableFunc(slices.Values(l.notices), func(a, b notice) int { return number(a) - number(b) })
}

func testNotify(t *suite) {
	l := t.prepare(prologue+`
  nothing:i16 = undef
  notify[never] false
  last:i1 = eq lid, 19
  byte:i8 = trunc own
  notify[types] last, last, byte, nothing, -1:i32, 1:f32, 1:f64, @out
  early:i1 = ult id, 2
  branch early, then, done
then:
  notify[uniform] true
  jump done
done:
  return`, line(40, 20), make([]uint64, 1))
	l.run()
	one32, one64 := uint64(math.Float32bits(1)), math.Float64bits(1)
	t.equal(l.sortedNotices(), []notice{
		{"uniform", engine.Item{Local: 0}, nil},
		{"uniform", engine.Item{Local: 1}, nil},
		{"types", engine.Item{Local: 19}, []uint64{1, 19 * 8, 0, math.MaxUint32, one32, one64, 1}},
		{"types", engine.Item{Group: 1, Local: 19}, []uint64{1, 39 * 8 % 256, 0, math.MaxUint32, one32, one64, 1}},
	})
}

// The dividends lie on both sides of 31 bits. In the first groups, only idle work-items have large ones.
func testLongDivision(t *suite) {
	const first = 1<<31 - 200
	for _, op := range []ir.Op{ir.SDiv, ir.UDiv, ir.SRem, ir.URem} {
		t.compute(fmt.Sprintf(`
  odd:i1 = trunc id
  near:i64 = add id, %d
  x:i64 = select odd, near, -1
  y:i64 = urem id, 7
  branch odd, divide, done
divide:
  result:i64 = %v x, y
  write @out, own, true, result
  jump done
done:
  return`, first, op), line(320, 64), func(id uint64) uint64 {
			return id % 2 * ir.Evaluator(op, ir.I64, ir.I64)(first+id, id%7, 0)
		})
	}
}

// All work-items of a group have the same divisor. Their dividends lie at and beside its multiples, up to the largest.
func testDivisionByOneNumber(t *suite) {
	const size = 48
	divisors := []uint64{0, 1, 3, 49, 641, 65537, 1<<31 - 1, 1 << 31, 1<<31 + 1, 1<<32 - 49, 1<<32 - 1}
	dividends := table(size*len(divisors), func(id uint64) uint64 {
		y, near := max(divisors[id/size], 1), []uint64{0, 1000, 1 << 31, 1 << 32}[id%4]
		multiple := near / y * y
		return ([]uint64{multiple, -multiple, multiple - y, near}[id/4%4] + id/16%3 - 1) & ir.I32.Mask()
	})
	for _, op := range []ir.Op{ir.SDiv, ir.UDiv, ir.SRem, ir.URem} {
		out := slices.Clone(dividends)
		t.prepare(prologue+fmt.Sprintf(`
  object @divisors global align 8 param 1 buffer
  barrier 1
  group:i64 = groupid[0]
  at:i64 = mul group, 8
  x:i32 = read @out, own, true
  y:i32 = read @divisors, at, true
  result:i32 = %v x, y
  write @out, own, true, result
  return`, op), line(uint64(len(out)), size), out, divisors).run()
		t.equal(out, table(len(out), func(id uint64) uint64 {
			return ir.Evaluator(op, ir.I32, ir.I32)(dividends[id], divisors[id/size], 0)
		}))
	}
}
