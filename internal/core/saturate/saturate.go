// Package saturate does arithmetic on sizes that come from a user, and so may overflow. A result that is too large
// becomes the largest number instead of wrapping, so it fails any later comparison with a limit.
package saturate

import (
	"math"
	"math/bits"
)

// Overflow stands for any result that is too large.
const Overflow = math.MaxUint64

// Sum returns a + b, or Overflow.
func Sum(a, b uint64) uint64 { return min(a, Overflow-b) + b }

// Product returns the product of the factors, or Overflow.
func Product(factors ...uint64) uint64 {
	product := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(product, factor)
		product = low
		if high != 0 {
			product = Overflow
		}
	}
	return product
}
