// build -cl-std=CLC++2021

struct Squares {
    int values[4];
    Squares(int count) {
        for (int i = 0; i < count; i++)
            values[i] = i * i;
    }
    ~Squares() {}
};

global Squares squares(4);

template <class T> T twice(const T &x) { return x + x; }

// launch constructed global 4 local 4
//   out: int[4]
//   expect out = 2 * i * i
kernel void constructed(global int *out) {
    auto store = [&](int i) { out[i] = twice(squares.values[i]); };
    store(get_global_id(0));
}

// launch in_a_lambda global 4 local 4
//   out: float[3]
kernel void in_a_lambda(global float *out) {
    auto store = [=](int i) {
        out[i] = twice(1.5f); // want "out-of-bounds: in lambda@.*:27:28 < in_a_lambda:30"
    };
    store(get_global_id(0));
}
