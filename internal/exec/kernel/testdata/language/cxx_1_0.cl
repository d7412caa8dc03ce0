// build -cl-std=CLC++

// launch counted global 8 local 8
//   count: int[1] = 0
//   expect count = 800
kernel void counted(global atomic_int *count) {
    constexpr auto step = __OPENCL_CPP_VERSION__;
    atomic_fetch_add(count, step);
}
