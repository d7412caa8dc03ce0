// Package data is a profile as plain data: what the processes of a run record, and what every output draws from.
// Its JSON form is what `clinic profile --json` writes.
package data

import "clinic/internal/core/device"

// Version is that of the JSON form. Fields may be added without changing it.
const Version = 1

// A Profile is all that a run has recorded.
type Profile struct {
	Version int `json:"version"`
	// Device is nil if only the commands were recorded. Their times are then clinic's own, and no estimates.
	Device  *Device   `json:"device"`
	Kernels []*Kernel `json:"kernels"` // the slowest first
	// Advice is about the lines of all kernels. That which would save the most time comes first.
	Advice []Advice `json:"advice"`

	Commands        []Command `json:"commands"`
	OmittedCommands int       `json:"omitted_commands"` // beyond MaxCommands in a process
}

// Empty returns the profile of a run that has done nothing.
func Empty() *Profile {
	return &Profile{Version: Version, Kernels: []*Kernel{}, Advice: []Advice{}, Commands: []Command{}}
}

// A Device is the GPU that was modelled.
type Device struct {
	Name          string  `json:"name"`
	Validated     bool    `json:"validated"` // its times have been compared with the real device's
	WavefrontSize int     `json:"wavefront_size"`
	PeakFlops     float64 `json:"peak_flops"`     // operations a second, in single precision
	PeakBandwidth float64 `json:"peak_bandwidth"` // of the memory, in bytes a second
}

// A Kernel is the sum of a kernel's launches.
type Kernel struct {
	Name string `json:"name"`
	Place
	Launches int `json:"launches"`
	// Groups counts the work-groups of all launches, and SampledGroups those that the model ran, or knows
	// to be the same as one that it ran.
	Groups        uint64 `json:"groups"`
	SampledGroups uint64 `json:"sampled_groups"`

	Seconds    float64  `json:"seconds"`
	Bottleneck Resource `json:"bottleneck"`
	// Busy gives the seconds that each resource would need if nothing else held the kernel up.
	Busy map[Resource]float64 `json:"busy"`

	Shape // of the slowest launch
	Counters
	Lines []*Line  `json:"lines"` // by file and line
	Notes []string `json:"notes"` // what to know when reading the figures
}

// Sampled reports whether the kernel's counters were scaled up from a part of its groups.
func (k *Kernel) Sampled() bool { return k.SampledGroups < k.Groups }

// A Shape is how a launch fits on a unit.
type Shape struct {
	GroupSize  uint64           `json:"group_size"`
	Registers  int              `json:"registers"` // of a work-item; an estimate
	LocalBytes uint64           `json:"local_bytes"`
	Occupancy  device.Occupancy `json:"occupancy"`
}

// A Place is a line of source, in a file that the user can open.
type Place struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Source   string `json:"source"` // the line's text
}

// A Line is what one line of source did, in all launches of a kernel.
type Line struct {
	Place
	// Seconds is the line's part of the kernel's time. The lines add up to all of it.
	Seconds float64 `json:"seconds"`
	Counters
	// Paths tell apart the calls that lead to the line. Only the pprof form shows them.
	Paths []Path `json:"-"`
}

// A Path is the part of a line that one chain of calls accounts for.
type Path struct {
	Callers []Place // innermost first
	Seconds float64
	Counters
}

// A Resource is something that a kernel may wait for.
type Resource string

// The resources.
const (
	Issue       Resource = "instruction issue"
	FloatUnit   Resource = "float arithmetic"
	IntegerUnit Resource = "integer arithmetic"
	DoubleUnit  Resource = "double arithmetic"
	SpecialUnit Resource = "special functions"
	LoadStore   Resource = "L1 cache and local memory"
	L2          Resource = "L2 bandwidth"
	Memory      Resource = "memory bandwidth"
	Atomics     Resource = "atomic operations"
	BarrierUnit Resource = "barriers"
	Dispatch    Resource = "starting groups"
	Latency     Resource = "latency"
	Launch      Resource = "launch overhead"
)

// A Problem is a kind of waste.
type Problem string

// The problems. A hot line need not waste anything, but takes much of the time.
const (
	Uncoalesced   Problem = "uncoalesced"
	BankConflicts Problem = "bank-conflicts"
	Divergence    Problem = "divergence"
	Contention    Problem = "atomic-contention"
	PrivateMemory Problem = "private-memory"
	LowOccupancy  Problem = "low-occupancy"
	SmallGroups   Problem = "small-groups"
	Unbalanced    Problem = "unbalanced-groups"
	ShortLaunches Problem = "short-launches"
	Hot           Problem = "hot"
)

// Advice says why a line is worth a look.
type Advice struct {
	Kernel string `json:"kernel"`
	Place
	Problem Problem `json:"problem"`
	Why     string  `json:"why"`
	Hint    string  `json:"hint"`
	// Seconds is what the model expects a fix to save; for a hot line, the time that it takes.
	Seconds float64 `json:"seconds"`
}

// MaxCommands is how many commands of a process the timeline shows.
const MaxCommands = 10_000

// A Command is a bar of the timeline. Its times are in seconds, from the first command of its process.
type Command struct {
	Process  int     `json:"process"` // counted from 1
	Queue    int     `json:"queue"`   // counted from 1 in its process
	Name     string  `json:"name"`    // of the kernel, or such as "read buffer"
	Kernel   bool    `json:"kernel"`
	Bytes    uint64  `json:"bytes,omitempty"` // that it moves
	Start    float64 `json:"start"`
	Duration float64 `json:"duration"`
	// Wavefronts shows some groups of a launch.
	Wavefronts []Span `json:"wavefronts,omitempty"`
}

// A Span is a wavefront's time between barriers. Its start counts from that of its command.
type Span struct {
	Unit      int     `json:"unit"`
	Slot      int     `json:"slot"` // among the unit's wavefronts
	Group     uint64  `json:"group"`
	Wavefront int     `json:"wavefront"` // in its group
	Start     float64 `json:"start"`
	Duration  float64 `json:"duration"`
}
