package finding

import "fmt"

// A Launch is what a finding says of the launch in which it first happened.
type Launch struct {
	// Number counts the launches of the kernel in its process, from 1, as the debugger and --capture-launches do.
	Number int      `json:"number"`
	Global []uint64 `json:"global_size"`
	Local  []uint64 `json:"local_size"`
	Offset []uint64 `json:"global_offset"`
	// Arguments has those that are numbers or vectors of numbers.
	Arguments []Argument `json:"arguments"`
	// Defines has the values of the program's -D options, such as "TILE=16".
	Defines []string `json:"defines"`
}

// An Argument is the value of a kernel's parameter. The value is a text, as JSON has no NaN and no 64-bit integers.
type Argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// WorkItem identifies a work-item, with one number for each dimension of its launch.
type WorkItem struct {
	Global []uint64 `json:"global"`
	Local  []uint64 `json:"local"`
	Group  []uint64 `json:"group"`
}

// Name is how all messages name a work-item: by its global id.
func (w *WorkItem) Name() string { return "work-item " + Tuple(w.Global) }

// String gives the name with the other ids: "work-item (100), local (36), of group (1)".
func (w *WorkItem) String() string {
	return fmt.Sprintf("%s, local %s, of group %s", w.Name(), Tuple(w.Local), Tuple(w.Group))
}
