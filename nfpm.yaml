# make deb fills in the variables, and the tree.
name: clinic
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The clinic project
description: |
  OpenCL platform that tells you what is wrong
  clinic runs an unmodified OpenCL program at the speed of a CPU driver, and names the line
  of each bad memory access, race, uninitialised value and misused call.
depends:
  - libc6 (>= ${GLIBC})
  - libllvm${LLVM}
  - clang-${LLVM}
  - ocl-icd-libopencl1 | libopencl1
recommends:
  - llvm-spirv-${LLVM} | llvm-spirv-15
contents:
  - src: build/deb/usr
    dst: /usr
    type: tree
