// Package saturate computes with sizes that come from a user, and so may overflow.
package saturate

import (
	"math"
	"math/bits"
)

// Overflow stands for any result that is too large.
const Overflow = math.MaxUint64

// Sum returns a + b, or Overflow.
func Sum(a, b uint64) uint64 { return min(a, Overflow-b) + b }

// Product returns that of the factors, or Overflow.
func Product(factors ...uint64) uint64 {
	product := uint64(1)
	for _, factor := range factors {
		var high uint64
		if high, product = bits.Mul64(product, factor); high != 0 {
			product = Overflow
		}
	}
	return product
}
