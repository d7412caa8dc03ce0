package kernel

import (
	"strings"

	"clinic/internal/core/finding"
)

// syclWords translates what the hints of the checks recommend. Of two texts that start alike, the longer comes first.
var syclWords = strings.NewReplacer(
	"barrier(CLK_LOCAL_MEM_FENCE)", "sycl::group_barrier",
	"barrier(CLK_GLOBAL_MEM_FENCE)", "sycl::group_barrier",
	"add CLK_GLOBAL_MEM_FENCE to its flags", "use sycl::group_barrier",
	"add CLK_LOCAL_MEM_FENCE to its flags", "use sycl::group_barrier",
	"add CLK_GLOBAL_MEM_FENCE to the barrier", "use sycl::group_barrier",
	"an atomic function too, such as atomic_or(p, 0)", "sycl::atomic_ref too",
	"an atomic function", "sycl::atomic_ref",
	"in OpenCL C 2.0 or later, ", "",
	", which needs OpenCL C 2.0 or later", "",
	"memory_order_", "sycl::memory_order::",
	"memory_scope_", "sycl::memory_scope::",
	"clSVMFree does not wait for commands; wait for the launch first, or use clEnqueueSVMFree",
	"wait for the launch before sycl::free",
)

// hintInSYCL rewords the hints of some findings for a kernel that is written in SYCL.
func hintInSYCL(findings []finding.Finding) {
	for i := range findings {
		findings[i].Hint = syclWords.Replace(findings[i].Hint)
	}
}
