package options

// Capture holds the settings of its tool.
type Capture struct{}

func (o *Capture) flags() []*flag { return nil }
