package helper

// These are where the system's packages put LLVM's programs and libclc.
const (
	systemPrograms = "/usr/bin"
	systemLibclc   = "/usr/lib/clc"
)
