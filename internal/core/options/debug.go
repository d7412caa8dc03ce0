package options

// Debug holds what the debugger's front end tells the program's processes.
type Debug struct {
	// Channel is the directory in which the front end listens. It is empty if there is no debugger.
	Channel string
}

func (o *Debug) flags() []*flag {
	return []*flag{
		{
			"debug-channel", "DIR", "where the debugger listens; set by clinic itself",
			store(&o.Channel, parsePath), ifSet(&o.Channel),
		},
	}
}
