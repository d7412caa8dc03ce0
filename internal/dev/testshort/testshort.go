// Package testshort thins out the tests under "go test -short". Without that flag it changes nothing.
package testshort

import (
	"hash/crc32"
	"testing"
)

// Skip skips a test under -short. The reason says what makes it slow.
func Skip(tb testing.TB, reason string) {
	tb.Helper()
	if testing.Short() {
		tb.Skip(reason)
	}
}

// KeepOneIn skips all but about one in n of the tests that call it, under -short. A test's name decides whether it is
// kept, so the sample is the same in each run, and stays so when tests are added.
func KeepOneIn(tb testing.TB, n uint32) {
	tb.Helper()
	if crc32.ChecksumIEEE([]byte(tb.Name()))%n != 0 {
		Skip(tb, "it is not in the sample of -short")
	}
}

// AtMost returns a count of random cases, which under -short is at most few.
func AtMost[Count ~int | ~uint64](few, count Count) Count {
	if testing.Short() {
		return min(count, few)
	}
	return count
}
