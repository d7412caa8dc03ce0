package memory_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/core/memory"
)

// A modelled allocation has beside it, in plain slices, what it should hold and which bits should count as written.
type modelled struct {
	*memory.Allocation
	contents, written []byte
}

// sizes lie around a word, a page, and the size from which memory is mapped.
var sizes = rapid.SampledFrom([]uint64{1, 7, 8, 9, 40, 4096, 4107, 64 << 10})

func drawAllocation(t *rapid.T) *modelled {
	size := sizes.Draw(t, "size")
	m := &modelled{contents: make([]byte, size), written: make([]byte, size)}
	if rapid.IntRange(0, 3).Draw(t, "adopted") == 3 {
		m.Allocation, m.written = memory.Adopt(make([]byte, size)), bytes.Repeat([]byte{0xff}, int(size))
		return m
	}
	var err error
	if m.Allocation, err = memory.Allocate(size); err != nil {
		t.Fatal(err)
	}
	return m
}

// prefix returns how many bytes at the start are wholly written.
func (m *modelled) prefix() uint64 {
	if i := slices.IndexFunc(m.written, func(bits byte) bool { return bits != 0xff }); i >= 0 {
		return uint64(i)
	}
	return uint64(len(m.written))
}

// drawRange favours the ends of the allocation and of its written prefix, where the short cuts are.
func (m *modelled) drawRange(t *rapid.T) memory.Range {
	size := uint64(len(m.contents))
	place := rapid.OneOf(rapid.Uint64Range(0, size), rapid.SampledFrom([]uint64{0, m.prefix(), size}))
	a, b := place.Draw(t, "one end"), place.Draw(t, "other end")
	return memory.Range{Start: min(a, b), End: max(a, b)}
}

func (m *modelled) write(r memory.Range, value, bits byte) {
	for i := r.Start; i < r.End; i++ {
		m.Bytes()[i], m.contents[i] = value, value
		m.written[i] |= bits
	}
}

func (m *modelled) checkShadow(t *rapid.T) {
	if !bytes.Equal(m.Shadow(), m.written) {
		t.Fatal("the shadow differs from the model")
	}
}

func TestWrittenBytesFollowAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := []*modelled{drawAllocation(t), drawAllocation(t)}
		pick := func(t *rapid.T) *modelled { return all[rapid.IntRange(0, 1).Draw(t, "allocation")] }
		t.Repeat(map[string]func(*rapid.T){
			"host writes": func(t *rapid.T) {
				m := pick(t)
				r := m.drawRange(t)
				m.write(r, rapid.Byte().Draw(t, "value"), 0xff)
				m.MarkWritten(r)
			},
			"host fills": func(t *rapid.T) {
				m := pick(t)
				r, value := m.drawRange(t), rapid.Byte().Draw(t, "value")
				m.Fill(r, []byte{value})
				memory.Repeat(m.contents[r.Start:r.End], []byte{value})
				memory.Repeat(m.written[r.Start:r.End], []byte{0xff})
			},
			"kernel writes": func(t *rapid.T) {
				m := pick(t)
				r, bits := m.drawRange(t), rapid.SampledFrom([]byte{0xff, 0x0f}).Draw(t, "bits")
				m.checkShadow(t)
				m.write(r, rapid.Byte().Draw(t, "value"), bits)
				copy(m.Shadow()[r.Start:], m.written[r.Start:r.End])
				m.Settle()
			},
			"copy": func(t *rapid.T) {
				to, from := pick(t), pick(t)
				r, at := from.drawRange(t), to.drawRange(t).Start
				r.End = min(r.End, r.Start+uint64(len(to.contents))-at)
				copy(to.contents[at:], from.contents[r.Start:r.End])
				copy(to.written[at:], from.written[r.Start:r.End])
				to.CopyFrom(at, from.Allocation, r)
			},
			"": func(t *rapid.T) {
				for _, m := range all {
					if !bytes.Equal(m.Bytes(), m.contents) {
						t.Fatal("the contents differ from the model")
					}
					r := m.drawRange(t)
					if r.Size() > 0 && m.IsWritten(r) && slices.Min(m.written[r.Start:r.End]) != 0xff {
						t.Fatalf("%v counts as written", r)
					}
					if prefix := m.prefix(); !m.IsWritten(memory.Range{End: prefix}) || m.IsWritten(memory.Range{End: prefix + 1}) {
						t.Fatalf("IsWritten should hold for the first %d bytes, and no more", prefix)
					}
				}
			},
		})
		for _, m := range all {
			m.checkShadow(t)
			m.Free()
		}
	})
}

func TestAllocationsAreAligned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Uint64Range(1, 128<<10).Draw(t, "size")
		a, err := memory.Allocate(size)
		if err != nil {
			t.Fatal(err)
		}
		defer a.Free()
		if a.Address()%memory.Alignment != 0 || uint64(len(a.Bytes())) != size {
			t.Fatalf("got %d bytes at %#x", len(a.Bytes()), a.Address())
		}
	})
}

func TestAnImpossibleSizeIsAnError(t *testing.T) {
	if _, err := memory.Allocate(1 << 60); err == nil {
		t.Error("got no error")
	}
}

func TestUnwrittenRunsFollowTheMarks(t *testing.T) {
	for _, withShadow := range []bool{false, true} {
		a, err := memory.Allocate(1000)
		if err != nil {
			t.Fatal(err)
		}
		a.MarkWritten(memory.Range{Start: 0, End: 400})
		a.MarkWritten(memory.Range{Start: 600, End: 900})
		if withShadow {
			a.Shadow()
		}
		a.MarkUnwritten(memory.Range{Start: 10, End: 20})
		a.MarkUnwritten(memory.Range{Start: 300, End: 700})
		got := slices.Collect(a.Unwritten(memory.Range{Start: 15, End: 950}))
		want := []memory.Range{{Start: 15, End: 20}, {Start: 300, End: 700}, {Start: 900, End: 950}}
		if !slices.Equal(got, want) {
			t.Errorf("with a shadow (%v), the runs are %v", withShadow, got)
		}
		a.Free()
	}
}
