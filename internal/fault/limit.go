package fault

// A LimitError says that a launch needs more than clinic or the machine offers. As the value of a panic, it is no bug.
type LimitError string

func (l LimitError) Error() string { return string(l) }
