package variant_test

import _ "clinic/internal/dev/testinstall" // these tests link the compiler
