package device

// Hardware is what the model of a GPU needs beyond OpenCL's limits. A unit is the part of the chip that
// holds a work-group: an SM, a compute unit, an Xe core. Sizes are in bytes, and times in the units' cycles.
type Hardware struct {
	// Validated says that the model's times have been compared with this device's.
	Validated bool `toml:"validated"`

	Units int `toml:"units" range:"1,4096"`

	// What a unit holds at once. A register has 32 bits. The hardware rounds a kernel's registers up to a multiple of
	// RegisterStep, and its local memory to one of LocalStep.
	UnitWavefronts int    `toml:"unit_wavefronts" range:"1,1024"`
	UnitGroups     int    `toml:"unit_groups" range:"1,1024"`
	UnitRegisters  int    `toml:"unit_registers" range:"1024,16777216"`
	ItemRegisters  int    `toml:"item_registers" range:"16,4096"` // the most that a work-item can have
	RegisterStep   int    `toml:"register_step" range:"1,256"`
	UnitLocal      uint64 `toml:"unit_local" range:"0,1073741824"` // 0 if local memory lies in global memory
	LocalStep      uint64 `toml:"local_step" range:"1,65536"`
	LocalReserved  uint64 `toml:"local_reserved" range:"0,65536"` // by the driver, for each group
	Banks          int    `toml:"banks" range:"1,64,pow2"`        // of four bytes each

	// The lanes that a unit serves in a cycle: in all, and for each class of instruction.
	IssueLanes   int `toml:"issue_lanes" range:"1,4096"`
	FloatLanes   int `toml:"float_lanes" range:"1,4096"`
	IntegerLanes int `toml:"integer_lanes" range:"1,4096"`
	DoubleLanes  int `toml:"double_lanes" range:"1,4096"`
	SpecialLanes int `toml:"special_lanes" range:"1,4096"`

	// A transaction moves a sector. The L1 cache looks up a line at a time, and memory delivers whole bursts.
	Sector     uint64 `toml:"sector" range:"16,256,pow2"`
	Line       uint64 `toml:"line" range:"16,1024,pow2"`
	Burst      uint64 `toml:"burst" range:"16,1024,pow2"`
	Page       uint64 `toml:"page" range:"4096,1073741824,pow2"`
	L1Size     uint64 `toml:"l1_size" range:"0,67108864"` // of a unit
	L2Size     uint64 `toml:"l2_size" range:"0,17179869184"`
	TLBEntries int    `toml:"tlb_entries" range:"1,65536"` // of a unit

	// Bandwidths that a kernel can reach, in gigabytes a second.
	L2Bandwidth     float64 `toml:"l2_bandwidth" range:"0.01,1000000"`
	MemoryBandwidth float64 `toml:"memory_bandwidth" range:"0.01,1000000"`
	HostBandwidth   float64 `toml:"host_bandwidth" range:"0.01,1000000"`

	// The cycles until a result can be used.
	ArithmeticLatency int `toml:"arithmetic_latency" range:"1,10000"`
	SpecialLatency    int `toml:"special_latency" range:"1,10000"`
	BranchLatency     int `toml:"branch_latency" range:"0,10000"`
	BarrierLatency    int `toml:"barrier_latency" range:"0,10000"`
	LocalLatency      int `toml:"local_latency" range:"1,10000"`
	L1Latency         int `toml:"l1_latency" range:"1,10000"`
	L2Latency         int `toml:"l2_latency" range:"1,100000"`
	MemoryLatency     int `toml:"memory_latency" range:"1,100000"`
	TLBLatency        int `toml:"tlb_latency" range:"0,100000"` // what a miss adds

	// The cycles between two atomic operations on one address.
	LocalAtomicCycles  float64 `toml:"local_atomic_cycles" range:"0.01,10000"`
	GlobalAtomicCycles float64 `toml:"global_atomic_cycles" range:"0.01,10000"`
	// CombinesIncrements says that the lanes which add 1 to one address of local memory do it together.
	CombinesIncrements bool `toml:"combines_increments"`

	// GroupCycles is the least time between the starts of two groups on the chip. GroupLatency is the time for which a
	// group occupies a unit in addition to that of its own code.
	GroupCycles        float64 `toml:"group_cycles" range:"0,100000"`
	GroupLatency       int     `toml:"group_latency" range:"0,100000"`
	LaunchMicroseconds float64 `toml:"launch_microseconds" range:"0,100000"`
}

// A Limiter is what keeps more groups from fitting on a unit.
type Limiter string

// The limiters.
const (
	ByWavefronts  Limiter = "wavefront slots"
	ByGroups      Limiter = "group slots"
	ByRegisters   Limiter = "registers"
	ByLocalMemory Limiter = "local memory"
)

// Occupancy is how much of a kernel a unit holds at once.
type Occupancy struct {
	Groups        int     `json:"groups"` // 0 if not even one fits
	Wavefronts    int     `json:"wavefronts"`
	MaxWavefronts int     `json:"max_wavefronts"`
	Limiter       Limiter `json:"limiter"`
}

// Fraction returns the part of the unit's wavefront slots that is in use.
func (o Occupancy) Fraction() float64 { return float64(o.Wavefronts) / float64(o.MaxWavefronts) }

// Occupancy works out how many groups fit on a unit, given a work-item's registers and a group's local memory.
func (h *Hardware) Occupancy(wavefrontSize int, groupSize uint64, registers int, localBytes uint64) Occupancy {
	wavefronts := roundUp(max(int(groupSize), 1), wavefrontSize) / wavefrontSize
	o := Occupancy{Groups: h.UnitWavefronts / wavefronts, MaxWavefronts: h.UnitWavefronts, Limiter: ByWavefronts}
	limit := func(groups int, by Limiter) {
		if groups < o.Groups {
			o.Groups = groups
			o.Limiter = by
		}
	}
	limit(h.UnitGroups, ByGroups)
	limit(h.UnitRegisters/(roundUp(max(registers, 1), h.RegisterStep)*wavefrontSize*wavefronts), ByRegisters)
	if h.UnitLocal > 0 && localBytes > 0 {
		limit(int(h.UnitLocal/roundUp(localBytes+h.LocalReserved, h.LocalStep)), ByLocalMemory)
	}
	o.Wavefronts = o.Groups * wavefronts
	return o
}

func roundUp[T int | uint64](n, step T) T { return (n + step - 1) / step * step }
