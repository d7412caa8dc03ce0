package options

import "github.com/spf13/pflag"

// Compare holds the settings of its tool.
type Compare struct{}

func (o *Compare) flags() []*flag { return nil }

// Flags returns the flags that only this tool's command has.
func (o *Compare) Flags() *pflag.FlagSet { return flagSet(o.flags()) }
