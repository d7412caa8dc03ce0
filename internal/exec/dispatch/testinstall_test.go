package dispatch

import _ "clinic/internal/dev/testinstall" // these tests link the compiler
