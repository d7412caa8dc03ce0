package options

import "github.com/spf13/pflag"

// Profile holds the settings of its tool.
type Profile struct{}

func (o *Profile) flags() []*flag { return nil }

// Flags returns the flags that only this tool's command has.
func (o *Profile) Flags() *pflag.FlagSet { return flagSet(o.flags()) }
