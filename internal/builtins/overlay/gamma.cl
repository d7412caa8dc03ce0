// The gamma function.
