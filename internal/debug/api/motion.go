package api

// Continues reports whether a motion goes on until something stops it, in either direction.
func (m Motion) Continues() bool { return m == Continue || m == ReverseContinue }
