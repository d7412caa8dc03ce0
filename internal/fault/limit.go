package fault

// A Limit says that a launch needs more than clinic or the machine offers. As the value of a panic, it is no bug.
type Limit string

func (l Limit) Error() string { return string(l) }
