package fault

// A refusal is the value of a panic that is the fault of some input, and no bug.
type refusal struct{ error }

// Refuse leaves a parser or a translator from any depth, up to the function that defers [Refused].
func Refuse(err error) { panic(refusal{err}) }

// Refused makes a refusal the error of the function that defers it. Any other panic goes on.
func Refused(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}
