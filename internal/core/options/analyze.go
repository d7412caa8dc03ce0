package options

import (
	"math"
	"slices"

	"github.com/spf13/pflag"
)

// Analyze holds the settings of 'clinic analyze'. A size that is 0 is taken from the launch, or else has a default.
type Analyze struct {
	GroupSize  int
	LocalBytes int
	// Listing is the file to which the processes of a program add the code of the kernels that they launch. It is empty
	// unless a program is being analysed.
	Listing string
}

func (o *Analyze) flags() []*flag {
	return []*flag{
		{
			"group-size", "N",
			"the work-items of a group, unless the kernel requires a size (default: the launch's, or 256)",
			store(&o.GroupSize, between(0, math.MaxInt32)), ifSet(&o.GroupSize),
		},
		{
			"local-bytes", "N", "the bytes of all the __local arguments of a kernel (default: the launch's)",
			store(&o.LocalBytes, between(0, math.MaxInt32)), ifSet(&o.LocalBytes),
		},
		{
			"listing", "FILE", "where the code of a program's kernels goes; set by clinic itself",
			store(&o.Listing, parsePath), ifSet(&o.Listing),
		},
	}
}

// Flags returns the flags that only this tool's command has.
func (o *Analyze) Flags() *pflag.FlagSet {
	setByClinic := func(f *flag) bool { return f.name == "listing" }
	return flagSet(slices.DeleteFunc(o.flags(), setByClinic))
}
