package builtins_test

import (
	"strings"
	"testing"
)

// checkOutputs runs printf with each list of arguments, and compares what it prints.
func checkOutputs(t *testing.T, preamble string, cases [][2]string) {
	t.Helper()
	source := preamble + "\nkernel void k() {\n float f; int n; float2 f2; int2 n2; uint one = get_global_size(0);\n"
	for _, c := range cases {
		source += "printf(" + c[0] + "); printf(\"\\n\");\n"
	}
	lines := strings.Split(printed(t, source+"}"), "\n")
	if len(lines) != len(cases)+1 {
		t.Fatalf("got %q", lines)
	}
	for i, c := range cases {
		if lines[i] != c[1] {
			t.Errorf("printf(%s) gives %q, want %q", c[0], lines[i], c[1])
		}
	}
}

func TestPrintf(t *testing.T) {
	t.Parallel()
	checkOutputs(t, `constant char *constant names[] = {"zero", "one"};`, [][2]string{
		{`"100%% %d|%5i|%-5d|%05d|%+d|% d", -1, 2, 3, -4, 5, 6`, "100% -1|    2|3    |-0004|+5| 6"},
		{`"%u %x %#X %#o %#x %#06x", -1, 255, 255, 8, 0, 1`, "4294967295 ff 0XFF 010 0 0x0001"},
		{`"%.3d|%06.3d|%.0d|%hhd %hu %ld", 7, 7, 0, 255, -1, LONG_MIN`, "007|   007||-1 65535 -9223372036854775808"},
		{`"%f %.1f %8.2f %e %E", 1.5f, 0.25, -2.0f, 1234.5, 1e-10`, "1.500000 0.2    -2.00 1.234500e+03 1.000000E-10"},
		{`"%g %g %g %G %#g %.0g", 100000.0, 1e6, 1e-4, 1e-5, 1.0, 15.0`, "100000 1e+06 0.0001 1E-05 1.00000 2e+01"},
		{`"%a %.2A %a", 1.5, 0.1, 0.0`, "0x1.8p+0 0X1.9AP-4 0x0p+0"},
		{`"%f %F %05f %+e", INFINITY, NAN, -INFINITY, -0.0`, "inf NAN  -inf -0.000000e+00"},
		{`"%c%3c|%s|%5s|%-5.2s|", 'a', 'b', "text", "ab", "abc"`, "a  b|text|   ab|ab   |"},
		{`"%s %s", names[one], names[0] + one`, "one ero"},
		{`one ? "%d!" : "%d?", 3`, "3!"},
		{`"%2.2v4hlf", (float4)(1, 2, 3, 4)`, "1.00,2.00,3.00,4.00"},
		{`"%#v2hhx %v3hd %v2lu %d", (uchar2)(250, 1), (short3)(-1, 2, 3), (ulong2)(5, 6), 7`, "0xfa,0x1 -1,2,3 5,6 7"},
		{`"%v2hf %v2lg", (half2)(0.5f, 2), (double2)(1, 2)`, "0.500000,2.000000 1,2"},
		{`"caf\xe9 %d %d %y", 1`, "caf\xe9 1 %d %y"},
	})
}

func TestResults(t *testing.T) {
	t.Parallel()
	checkOutputs(t, "", [][2]string{
		{`"%lu %lu %lu %lu", get_global_id(one + 5), get_local_size(7), get_num_groups(one), get_global_size(one + 9)`, "0 1 1 1"},
		{`"%d %v2hld %v2ld", isless(1.0f, 2.0f), isnan((float2)(NAN, 1)), signbit((double2)(-0.0, 1))`, "1 -1,0 -1,0"},
		{`"%d %d %d %d", isnormal(1e-40f), isfinite(NAN), islessgreater(NAN, 1.0f), isnotequal(NAN, NAN)`, "0 0 0 1"},
		{`"%d %d %d", any((int2)(1, -1)), all((int2)(1, -1)), all((char)-1)`, "1 0 1"},
		{`"%d %v2hld", select(1, 2, 1), select((int2)1, (int2)2, (int2)(1, -1))`, "2 1,2"},
		{`"%x %g", bitselect(0xff00, 0x0ff0, 0x3c3c), bitselect(2.0f, -1.0f, -0.0f)`, "cf30 -2"},
		{`"%v4hld", shuffle2((int2)(1, 2), (int2)(3, 4), (uint4)(3, 4, one, 2))`, "4,1,2,3"},
		{`"%x %lx %d %d", rotate((uchar)0x81, (uchar)9), upsample(-1, 2u), clz((short)1), popcount((char)-1)`, "3 ffffffff00000002 15 8"},
		{`"%v3hlg", clamp((float3)(-1, 0.5f, 9), 0.0f, 1.0f)`, "0,0.5,1"},
		{`"%g %g %v2hlg", mix(2.0f, 4.0f, 0.25f), smoothstep(0.0f, 4.0f, 1.0f), step(1.0f, (float2)(0, 1))`, "2.5 0.15625 0,1"},
		{`"%v4hlg %g", sign((float4)(-3, -0.0f, NAN, 2)), degrees(M_PI_F)`, "-1,-0,0,1 180"},
		{`"%v4hlg %g", cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)), dot((float3)(1, 2, 3), (float3)(4, 5, 6))`, "-3,6,-3,0 32"},
		{`"%v2hlg %v2hlg %v2lg", normalize((float2)(3e30f, 4e30f)), fast_normalize((float2)0), normalize((double2)(0, -2))`, "0.6,0.8 0,0 0,-1"},
		{`"%g %g", distance((float2)(1, 1), (float2)(4, 5)), fast_distance(1.0f, 3.0f)`, "5 2"},
		{`"%a %a %a", nextafter(1.0f, 2.0f), nextafter(0.0f, -1.0f), nextafter(-1.0, 0.0)`, "0x1.000002p+0 -0x1p-149 -0x1.fffffffffffffp-1"},
		{`"%a %g %g %g", fract(-1e-20f, &f), (fract(-1.25f, &f), f), fract(-INFINITY, &f), fract(NAN, &f)`, "0x1.fffffep-1 -2 -0 nan"},
		{`"%v2hld", (remquo((float2)(7, -9), (float2)2, &n2), n2)`, "4,-4"},
		{`"%.5g %d", lgamma(5.0f), (lgamma_r(-0.5f, &n), n)`, "3.1781 -1"},
		{`"%.13g %.13g %.13g", tgamma(171.0), tgamma(0.5), tgamma(-170.5)`, "7.257415615308e+306 1.772453850906 -3.312739521539e-308"},
		{`"%.15g %.15g %.15g %.15g", sin(1e22), cos(2.0), tan(1.0), pow(3.0, 40.5)`, "-0.852200849767189 -0.416146836547142 1.5574077246549 2.10576942765118e+19"},
		{`"%.9g %.9g %.9g %.9g", pow(3.0f, 2.0f), exp2(10.0f), log2(8.0f), cbrt(27.0f)`, "9 1024 3 3"},
		{`"%g %g", (float)exp((half)1), (float)((half)3 * (half)0.5f)`, "2.71875 1.5"},
	})
}

func TestClangsOwnFunctions(t *testing.T) {
	t.Parallel()
	checkOutputs(t, "uint u(uint x) { return x; } float r(float x) { return x; }", [][2]string{
		{`"%x %x %x", __builtin_bswap32(u(0x11223344)), __builtin_rotateleft32(u(0x80000001), 33), __builtin_rotateright32(u(3), 1)`, "44332211 3 80000001"},
		{`"%d %d", __builtin_add_overflow((int)u(INT_MAX), 1, &n), __builtin_sub_overflow((int)u(5), 9, &n)`, "1 0"},
		{`"%d %d", __builtin_mul_overflow((int)u(-65536), 32768, &n), __builtin_mul_overflow((int)u(65536), 32768, &n)`, "0 1"},
		{`"%d %d %d %d", __builtin_isnan(r(NAN)), __builtin_isinf(r(-INFINITY)), __builtin_isnormal(r(1e-40f)), __builtin_isfinite(r(-0.0f))`, "1 1 0 1"},
		{`"%v4hhx %lx", as_uchar4(u(0x04030201)), as_ulong((float2)(r(1), 0))`, "1,2,3,4 3f800000"},
	})
}
