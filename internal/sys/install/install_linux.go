package install

const (
	librarySuffix = ".so"
	programSuffix = ""
)
