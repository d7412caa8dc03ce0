package options

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Compare says which driver to compare launches with, and how. Its zero value compares none.
type Compare struct {
	Against       string
	DriverTimeout time.Duration // 0 for a limit that depends on the time that clinic took
	Reproducers   string        // the directory for them; empty for the working directory

	tolerance string
}

// A Tolerance says how far floating-point results may differ. Meeting any one of its bounds suffices.
type Tolerance struct {
	// Auto allows the differences that the rounding errors of the kernel's own operations can cause.
	Auto                     bool
	ULPs, Relative, Absolute float64
}

// Tolerance returns the value of --tolerance.
func (o *Compare) Tolerance() Tolerance {
	if o.tolerance == "" {
		return Tolerance{Auto: true}
	}
	tolerance, _ := parseTolerance(o.tolerance) // the flag has checked it
	return tolerance
}

func (o *Compare) flags() []*flag {
	return []*flag{
		{
			"against", "LIBRARY", "the driver to compare with: a library, an .icd file or a platform's name",
			store(&o.Against, parseNameOrPath), ifSet(&o.Against),
		},
		{
			"tolerance", "LIST",
			"how far floating-point results may differ: some of auto (default), ulp=N, rel=X, abs=X",
			store(&o.tolerance, checked(parseTolerance)), ifSet(&o.tolerance),
		},
		{
			"driver-timeout", "DURATION",
			"how long a launch may take on the driver (default: 30s more than 20 times clinic's time)",
			store(&o.DriverTimeout, parseDuration), ifSet(&o.DriverTimeout),
		},
		{
			"reproducers", "DIR",
			"where to write a C program when the driver is suspect (default: the working directory)",
			store(&o.Reproducers, parseOutputDirectory), ifSet(&o.Reproducers),
		},
	}
}

// Flags returns the flags that only this tool's command has.
func (o *Compare) Flags() *pflag.FlagSet { return flagSet(o.flags()) }

func parseTolerance(text string) (t Tolerance, _ error) {
	bounds := map[string]*float64{"ulp": &t.ULPs, "rel": &t.Relative, "abs": &t.Absolute}
	for word := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(strings.TrimSpace(word), "=")
		switch bound, err := strconv.ParseFloat(number, 64); {
		case name == "auto" && number == "":
			t.Auto = true
		case bounds[name] != nil && err == nil && bound >= 0 && !math.IsInf(bound, 0):
			*bounds[name] = bound
		default:
			return t, errors.New("give auto, or bounds such as ulp=8, rel=1e-5 or abs=1e-9, with commas between them")
		}
	}
	return t, nil
}
