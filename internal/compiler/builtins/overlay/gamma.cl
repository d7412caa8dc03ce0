// (1/Γ(1 + z) - 1) / z for |z| ≤ 1/2, interpolated at Chebyshev nodes; the highest power first.
static constant double reciprocal_gamma[] = {
    5.1041498417163275e-09,  4.939580133523849e-09,  -2.056750434568255e-07, 1.1335045480626792e-06,
    -1.250484796492716e-06,  -2.01349556850396e-05,  0.0001280502813722699,  -0.00021524166229467653,
    -0.0011651675917944975,  0.007218943245911072,   -0.00962197152787899,   -0.04219773455552084,
    0.1665386113822915,      -0.042002635034095515,  -0.6558780715202539,    0.5772156649015329,
};

// Steps from Γ(1 + z) to x by Γ(x + 1) = x Γ(x). Every factor is exact, and their
// product is kept in two doubles, so the error does not grow with x.
__attribute__((overloadable)) double tgamma(double x) {
    double nearest = rint(x), z = x - nearest;
    if (x == 0)
        return 1 / x;
    if (x > 172)
        return INFINITY;
    if (isnan(x) || (x < 0 && x == nearest))
        return NAN;
    if (x < -200)
        return rint(floor(x) / 2) == floor(x) / 2 ? 0.0 : -0.0;

    double series = 0;
    for (int i = 0; i < 16; i++)
        series = fma(series, z, reciprocal_gamma[i]);
    series = fma(series, z, 1.0);

    int n = nearest, first = n > 0 ? 1 : n, last = n > 0 ? n - 1 : 0;
    double scale = fabs(x) > 100 ? 0x1p-300 : 1, high = scale, low = 0;
    for (int k = first; k <= last; k++) {
        double factor = z + k, product = high * factor;
        low = fma(low, factor, fma(high, factor, -product));
        high = product;
    }
    return n > 0 ? (high + low) / series / scale : 1 / ((high + low) * series) * scale;
}
