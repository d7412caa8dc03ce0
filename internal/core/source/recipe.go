package source

// A Recipe says how any driver can build a program, with no other file. Captures store it.
type Recipe struct {
	Units []Unit `json:"units"`
	// Linked says that each unit is compiled by itself, and that LinkOptions then join them. Otherwise there is one unit.
	Linked      bool   `json:"linked,omitempty"`
	LinkOptions string `json:"link_options,omitempty"`
}

// A Unit is OpenCL C, unless it has SPIR-V.
type Unit struct {
	Source  string `json:"source,omitempty"`
	SPIRV   []byte `json:"spirv,omitempty"`
	Options string `json:"options,omitempty"`
	// Name is the file that positions in Source have in a linked program. Captures do not store it.
	Name string `json:"-"`
}

// Whole returns the recipe of a program that is built in one step.
func Whole(unit Unit) *Recipe { return &Recipe{Units: []Unit{unit}} }

// HasSPIRV reports whether any unit is SPIR-V.
func (r *Recipe) HasSPIRV() bool {
	for _, unit := range r.Units {
		if len(unit.SPIRV) > 0 {
			return true
		}
	}
	return false
}
