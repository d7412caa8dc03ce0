package options

import (
	"strconv"
	"strings"
)

// passFlags are for developers of clinic, who want to see what its compiler does.
func (o *Options) passFlags() []*flag {
	return []*flag{
		{
			"print-after", "PASS", "for developers: print the kernels after these passes of the compiler; a list, or all",
			o.addPrintAfter, func() []string { return o.PrintAfter },
		},
		{
			"time-passes", "", "for developers: print how long each pass of the compiler takes",
			store(&o.TimePasses, strconv.ParseBool), ifSet(&o.TimePasses),
		},
	}
}

func (o *Options) addPrintAfter(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		o.PrintAfter = append(o.PrintAfter, strings.TrimSpace(name))
	}
	return nil
}
