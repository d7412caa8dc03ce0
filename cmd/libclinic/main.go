// Command libclinic is the OpenCL driver that the ICD loader opens. Build it with -buildmode=c-shared.
package main

import _ "clinic/internal/icd" // exports the entry points

func main() {}
