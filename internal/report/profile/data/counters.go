package data

import "math"

// Counters are what the model counts. An instruction or a request counts once for a whole wavefront,
// however many of its lanes take part.
type Counters struct {
	Instructions Instructions `json:"instructions"`
	// Lanes is how many lanes the instructions had, and ActiveLanes how many of them took part.
	Lanes       uint64 `json:"lanes"`
	ActiveLanes uint64 `json:"active_lanes"`
	Flops       uint64 `json:"flops"` // of single lanes; a fused multiply-add is two

	Branches          uint64 `json:"branches"`
	DivergentBranches uint64 `json:"divergent_branches"`
	Barriers          uint64 `json:"barriers"`

	// A transaction moves one sector. UsedBytes are the distinct bytes that each request asked for.
	GlobalRequests   uint64 `json:"global_requests"`
	Transactions     uint64 `json:"transactions"`
	TransactionBytes uint64 `json:"transaction_bytes"`
	UsedBytes        uint64 `json:"used_bytes"`

	// BankConflicts counts the passes through the banks beyond those that the requests' sizes demand.
	LocalRequests uint64 `json:"local_requests"`
	BankConflicts uint64 `json:"bank_conflicts"`

	// AtomicConflicts counts the lanes that wait for another of their request with the same address.
	AtomicRequests  uint64 `json:"atomic_requests"`
	AtomicConflicts uint64 `json:"atomic_conflicts"`

	// The caches count sectors: the L1 cache those that are read, and the L2 cache all that reach it.
	// The TLB counts pages.
	L1Hits      uint64 `json:"l1_hits"`
	L1Misses    uint64 `json:"l1_misses"`
	L2Hits      uint64 `json:"l2_hits"`
	L2Misses    uint64 `json:"l2_misses"`
	TLBHits     uint64 `json:"tlb_hits"`
	TLBMisses   uint64 `json:"tlb_misses"`
	MemoryBytes uint64 `json:"memory_bytes"` // to and from the device's memory
}

// Instructions are counted by class.
type Instructions struct {
	Integer uint64 `json:"integer"`
	Float   uint64 `json:"float"`
	Double  uint64 `json:"double"`
	Special uint64 `json:"special"` // reciprocals, roots, logarithms, conversions
	Global  uint64 `json:"global"`  // loads and stores of global and constant memory
	Local   uint64 `json:"local"`   // and exchanges between lanes
	Private uint64 `json:"private"` // that registers cannot hold
	Atomic  uint64 `json:"atomic"`
	Control uint64 `json:"control"` // branches, barriers and fences
}

// Total returns the instructions of all classes.
func (i *Instructions) Total() uint64 {
	return i.Integer + i.Float + i.Double + i.Special + i.Global + i.Local + i.Private + i.Atomic + i.Control
}

// All returns the address of every counter.
func (c *Counters) All() []*uint64 {
	i := &c.Instructions
	return []*uint64{
		&i.Integer, &i.Float, &i.Double, &i.Special, &i.Global, &i.Local, &i.Private, &i.Atomic, &i.Control,
		&c.Lanes, &c.ActiveLanes, &c.Flops, &c.Branches, &c.DivergentBranches, &c.Barriers,
		&c.GlobalRequests, &c.Transactions, &c.TransactionBytes, &c.UsedBytes,
		&c.LocalRequests, &c.BankConflicts, &c.AtomicRequests, &c.AtomicConflicts,
		&c.L1Hits, &c.L1Misses, &c.L2Hits, &c.L2Misses, &c.TLBHits, &c.TLBMisses, &c.MemoryBytes,
	}
}

// Add adds other's counters some number of times.
func (c *Counters) Add(other *Counters, times uint64) {
	added := other.All()
	for i, counter := range c.All() {
		*counter += *added[i] * times
	}
}

// LaneUse returns the fraction of the lanes that took part in instructions.
// Like the other ratios, it is NaN if nothing was counted.
func (c *Counters) LaneUse() float64 { return ratio(c.ActiveLanes, c.Lanes) }

// Coalescing returns the fraction of the bytes in transactions that was asked for.
func (c *Counters) Coalescing() float64 { return ratio(c.UsedBytes, c.TransactionBytes) }

// L1HitRate returns the fraction of the sectors read that the L1 cache had.
func (c *Counters) L1HitRate() float64 { return ratio(c.L1Hits, c.L1Hits+c.L1Misses) }

// L2HitRate is L1HitRate for the L2 cache.
func (c *Counters) L2HitRate() float64 { return ratio(c.L2Hits, c.L2Hits+c.L2Misses) }

// TLBHitRate is L1HitRate for the TLB.
func (c *Counters) TLBHitRate() float64 { return ratio(c.TLBHits, c.TLBHits+c.TLBMisses) }

func ratio(part, whole uint64) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}
