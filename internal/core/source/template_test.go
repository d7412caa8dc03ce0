package source

import (
	"strings"
	"testing"

	"clinic/internal/core/finding"
)

// In a template, @ marks the line at which the place must be found. Without one, the program must be saved.
const filled = `kernel void shift(global float *out, global const float *in) {
    int i = get_global_id(0);
    if (i % 2 < 64) {
        out[i] @= in[i + 3] * 2;
    }
}
`

func fillIn(replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(filled)
}

func inText(template string) string { return "n = 3\nsource = f\"\"\"\n" + template + "\"\"\"\n" }

func checkOrigin(t *testing.T, program, function string, tree files) {
	t.Helper()
	finder, want := setUp(t, tree)
	text, ran := mark(program, finding.ProgramFile)
	got := finding.Frame{Function: function, File: ran.File, Line: ran.Line, Column: ran.Column}
	finder.LocateFrame(&got, text)
	if want.Line == 0 {
		if !strings.Contains(got.File, "/saved/") {
			t.Errorf("got %+v, and want the saved copy", got)
		}
		return
	}
	saved, _ := readFile(got.GeneratedFile)
	if got.File != want.File || got.Line != want.Line || got.GeneratedLine != ran.Line || saved != text {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	if got.Source[got.Column-1:] != ran.Source[ran.Column-1:] {
		t.Errorf("got %+v, and the line that ran is %+v", got, ran)
	}
}

func TestTemplates(t *testing.T) {
	const script = "scripts/run.py"
	fString := fillIn("{", "{{", "}", "}}", "float", "{t}", "64", "{n['x']}", "3", "{k + 1}")
	mako := fillIn("64", "${n}", "        out", "% if a:\n out[i] = 0;\n% else:\n out", "3] * 2;", "${k}] * 2;\n% endif")
	other := strings.NewReplacer("@", "", "shift", "other").Replace(fString)
	unrolled := fillIn("        out", "        out[i] = in[i + 1] * 2;\n        out[i] = in[i + 2] * 2;\n        out")
	const library = "kernel void k(global float *z, global float *x, long n) {\nfor (long i = 0; i < n; i++) {\n"
	for name, test := range map[string]struct {
		program string
		tree    files
	}{
		"an f-string":         {filled, files{script: inText(fString)}},
		"with CRLF and a BOM": {filled, files{script: "\ufeff" + strings.ReplaceAll(inText(fString), "\n", " \r\n")}},
		"the % operator":      {filled, files{script: inText(fillIn("%", "%%", "64", "%(n)d", "3", "%d"))}},
		"string.Template":     {filled, files{script: inText(fillIn("3", "$k"))}},
		"replace":             {filled, files{script: inText(fillIn("3", "STEP")) + `s = source.replace("STEP", "3")`}},
		"Mako in a file":      {filled, files{"work/k.mako": mako}},
		"Jinja in a .cl file": {filled, files{"work/k.cl": fillIn("3", "{{ step }}")}},
		"another module":      {filled, files{"scripts/kernels.py": inText(fString)}},
		"not a cached copy":   {filled, files{script: inText(fString), "work/pyopencl-compiler-cache-v2/source.cl": fillIn("@", "")}},
		"a loop":              {unrolled, files{script: inText(mako)}},
		"the second kernel":   {filled, files{script: inText(other) + inText(fString)}},
		"snprintf":            {filled, files{"work/a.c": `"` + fillIn("\n", "\\n\"\n\"", "%", "%%", "3", "%d") + `"`}},
		"joined literals":     {filled, files{script: "s += head\ns += \"out[i] @= in[i + \" + str(k) + \"] * 2;\\n\""}},
		"an operation":        {library + "z[i] @= x[i+1];\n}}", files{script: `k = Elementwise("float *z", @"z[i] = x[i+1]")`}},
		"a part of a line":    {library + "s += (@x[i+1]);\n}}", files{script: `k = Reduction("a+b",` + "\n" + `@"x[i+1]")`}},

		"another kernel":     {filled, files{script: inText(other)}},
		"another statement":  {filled, files{script: inText(strings.Replace(fString, "@=", "+=", 1))}},
		"the host's own sum": {library + "z[i] @= x[i+1];\n}}", files{script: "for i in r:\n    z[i] = x[i+1]\n"}},
		"a part of a name":   {library + "s += (@xx[i+1]);\n}}", files{script: `k = Reduction("x[i+1]")`}},
		"two equal literals": {library + "z[i] @= x[i+1];\n}}", files{script: "f(\"z[i] = x[i+1]\")\ng(\"z[i] = x[i+1]\")"}},
	} {
		t.Run(name, func(t *testing.T) { checkOrigin(t, test.program, "shift", test.tree) })
	}
}

func TestTranslatedPython(t *testing.T) {
	const translated = `void force(int i, global float* x, global float* f,
    int m)
{
    float s;
    int j;
    s = 0.0f;
    f[(i + 1)] = s;
    for (j=0; j<m; j+=1) {
        s += ((x[j] - x[i]) / 0.5f);
    }
    f[(i + 1)] = s;
}
`
	const python = `@annotate(int='i, m')
def force(i, x, f, m):
    """Adds up
    the forces."""
    j = declare('int'); s = 0.0
    f[i + 1] = s
    for j in range(m):  # all others
        s += (x[j] -
              x[i]) / 0.5
    f[i + 1] = s
f[i + 1] = s
`
	marked := func(text string, line int) string {
		lines := strings.SplitAfter(strings.ReplaceAll(text, "@", ""), "\n")
		lines[line-1] = strings.Replace(lines[line-1], "f", "@f", 1)
		if !strings.Contains(lines[line-1], "@") {
			lines[line-1] = "@" + lines[line-1]
		}
		return strings.Join(lines, "")
	}
	for own, original := range map[int]int{1: 2, 6: 5, 7: 6, 8: 7, 9: 8, 11: 10} {
		checkOrigin(t, marked(translated, own), "force", files{"scripts/run.py": marked(python, original)})
	}
	const namesake = "def force(i, x, f, m):\n    k = build()\n    k.force(queue, x, f)\n    f[i + 1] = s\n"
	checkOrigin(t, marked(translated, 11), "force", files{"scripts/run.py": namesake})
}
