package options

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// CaptureExtension ends the name of a saved launch.
const CaptureExtension = ".capture"

// Capture says which launches to save, and where. Its zero value saves none.
type Capture struct {
	Dir     string
	Kernels *regexp.Regexp // nil for all

	launches string
	limit    int
	size     uint64
}

// Launches is a choice among the launches of a kernel.
type Launches struct {
	Findings bool        // choose each launch that has a finding which no earlier one had
	Numbers  [][2]uint64 // ranges of launches, each with its first and last number, counting from 1
}

// Has reports whether a launch is chosen by its number.
func (l Launches) Has(number uint64) bool {
	return slices.ContainsFunc(l.Numbers, func(r [2]uint64) bool { return r[0] <= number && number <= r[1] })
}

// Launches returns the launches to save.
func (o *Capture) Launches() Launches {
	launches, _ := parseLaunches(cmp.Or(o.launches, "1,findings")) // the flag has checked it
	return launches
}

// Limit returns how many captures a process may write, and how many bytes. The limits apply once to the launches that
// are chosen by number, and once to those that are chosen for their findings.
func (o *Capture) Limit() (count int, bytes uint64) {
	return cmp.Or(o.limit, 50), cmp.Or(o.size, 1<<30)
}

func (o *Capture) flags() []*flag {
	return []*flag{
		{
			"capture", "DIR", "save launches in this directory, for 'clinic kernel' to replay",
			store(&o.Dir, parseOutputDirectory), ifSet(&o.Dir),
		},
		{
			"capture-kernels", "REGEX", "save only launches of the kernels whose names contain a match",
			store(&o.Kernels, regexp.Compile), ifSet(&o.Kernels),
		},
		{
			"capture-launches", "LIST",
			"which launches of each kernel to save: numbers, ranges such as 5-8, findings, all (default: 1,findings)",
			store(&o.launches, checked(parseLaunches)), ifSet(&o.launches),
		},
		{
			"capture-limit", "N", "save at most so many launches by number, and as many for findings (default: 50)",
			store(&o.limit, between(1, math.MaxInt32)), ifSet(&o.limit),
		},
		{
			"capture-size", "SIZE", "the same limit in bytes (default: 1GiB)",
			store(&o.size, parseCaptureSize), ifSet(&o.size),
		},
	}
}

func parseLaunches(text string) (l Launches, _ error) {
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		switch word {
		case "findings":
			l.Findings = true
		case "all":
			l.Numbers = append(l.Numbers, [2]uint64{1, math.MaxUint64})
		default:
			from, to, isRange := strings.Cut(word, "-")
			if !isRange {
				to = from
			}
			first, firstErr := strconv.ParseUint(from, 10, 64)
			last, lastErr := strconv.ParseUint(to, 10, 64)
			if firstErr != nil || lastErr != nil || first == 0 || last < first {
				return l, errors.New("give numbers from 1, ranges such as 5-8, findings or all, " +
					"with commas between them")
			}
			l.Numbers = append(l.Numbers, [2]uint64{first, last})
		}
	}
	return l, nil
}

func parseCaptureSize(text string) (uint64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 {
		return 0, errors.New("give a size, such as 500MB or 4GiB")
	}
	return size, nil
}
