package saturate

import "testing"

func TestResultsAreExactOrOverflow(t *testing.T) {
	for i, c := range []struct{ got, want uint64 }{
		{Sum(1<<63, 1<<63-2), Overflow - 1},
		{Sum(1<<63, 1<<63), Overflow},
		{Sum(2, Overflow), Overflow},
		{Product(1<<31, 1<<31, 3), 3 << 62},
		{Product(1<<32, 1<<32, 1), Overflow},
		{Product(1<<32, 1<<32, 0), 0},
	} {
		if c.got != c.want {
			t.Errorf("case %d gives %#x, not %#x", i, c.got, c.want)
		}
	}
}
