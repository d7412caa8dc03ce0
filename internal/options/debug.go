package options

import "github.com/spf13/pflag"

// Debug holds the settings of its tool.
type Debug struct{}

func (o *Debug) flags() []*flag { return nil }

// Flags returns the flags that only this tool's command has.
func (o *Debug) Flags() *pflag.FlagSet { return flagSet(o.flags()) }
