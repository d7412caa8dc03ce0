package fault

// A refusal is the value of a panic that reports bad input, as opposed to a bug.
type refusal struct{ error }

// Refuse abandons a parser or a translator at any depth, and returns err from the function that defers [Refused].
func Refuse(err error) { panic(refusal{err}) }

// Refused must be deferred. It stores the error of a call of [Refuse] in err, and lets any other panic go on.
func Refused(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}
