package compare

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/source"
	"clinic/internal/opencl/foreign"
	"clinic/internal/report"
)

// An expectation is what a reproducer checks, besides that the launch ends.
type expectation struct {
	values differences
	output []byte
}

const (
	// maxInlineData is how many bytes of input go into the C file. More go into a file beside it.
	maxInlineData = 1 << 20
	// maxChecks is how many values of each buffer a reproducer checks.
	maxChecks = 1000
)

//go:embed reproducer.c.tmpl
var reproducerText string

// A reproducer holds the data for reproducer.c.tmpl. Its arguments, checks and lists of sizes are already text in C.
type reproducer struct {
	Message, Kernel string
	*source.Recipe
	Facts                 device.DriverInfo
	Seconds               int
	Objects               []reproducedObject
	Arguments             []string
	Dimensions            int
	Offset, Global, Local string
	Checks                []string
	Output                string
	DataFile              string
}

type reproducedObject struct {
	Size          uint64
	Data          string // empty if it is in the data file, or zeros
	Zeros         bool
	Create, Fetch string
}

// writeReproducer writes a C program that repeats the launch without clinic, and returns its path.
func (c *comparison) writeReproducer(message string, expected expectation) (string, error) {
	dir, err := filepath.Abs(c.env.Options.Compare.Reproducers)
	if err != nil {
		return "", err
	}
	grid := &c.inputs.Grid
	name := source.ReproducerPrefix + c.state.name
	r := &reproducer{
		Message: message, Kernel: c.state.name, Recipe: c.state.recipe, Facts: c.driver.Facts,
		Seconds:   int(math.Ceil(c.patience().Limit.Seconds())),
		Arguments: c.argumentsInC(), Checks: c.checksInC(expected.values), Output: string(expected.output),
		Dimensions: grid.Dimensions,
		Offset:     listInC(grid.Offset[:]), Global: listInC(grid.Global[:]), Local: listInC(grid.Local[:]),
	}
	if beside := c.reproduceObjects(r); len(beside) > 0 {
		path, err := report.CreateFile(dir, name, ".data", func(w io.Writer) error {
			_, err := io.Copy(w, io.MultiReader(beside...))
			return err
		})
		if err != nil {
			return "", err
		}
		r.DataFile = filepath.Base(path)
	}
	functions := template.FuncMap{"quote": textInC, "bytes": bytesInC, "comment": commentInC}
	text := template.Must(template.New("").Funcs(functions).Parse(reproducerText))
	return report.CreateFile(dir, name, ".c", func(w io.Writer) error { return text.Execute(w, r) })
}

var accessInC = map[foreign.Access]string{
	foreign.ReadWrite: "CL_MEM_READ_WRITE",
	foreign.ReadOnly:  "CL_MEM_READ_ONLY",
	foreign.WriteOnly: "CL_MEM_WRITE_ONLY",
}

// reproduceObjects adds the launch's buffers and images to a reproducer. It returns the contents that are too large for
// the C file.
func (c *comparison) reproduceObjects(r *reproducer) (beside []io.Reader) {
	room := maxInlineData
	for i, o := range c.objects {
		contents := o.of(c.inputs.Blocks[o.block].Bytes)
		made := reproducedObject{
			Size: uint64(len(contents)), Zeros: !slices.ContainsFunc(contents, func(b byte) bool { return b != 0 }),
			Create: fmt.Sprintf("make_buffer(%s, %d, host[%d])", accessInC[o.access], len(contents), i),
			Fetch: fmt.Sprintf("clEnqueueReadBuffer(queue, objects[%d], CL_TRUE, 0, %d, host[%[1]d], 0, NULL, NULL)",
				i, len(contents)),
		}
		switch {
		case made.Zeros:
		case len(contents) <= room:
			made.Data = bytesInC(contents)
			room -= len(contents)
		default:
			beside = append(beside, bytes.NewReader(contents))
		}
		if o.kind != 0 {
			made.Create, made.Fetch = imageInC(o, i, made.Create)
		}
		r.Objects = append(r.Objects, made)
	}
	return beside
}

// imageInC returns the calls that create an image and read it back. buffer is the call that creates the buffer behind a
// 1D image buffer.
func imageInC(o *object, index int, buffer string) (create, fetch string) {
	sides := []string{"width", "height", "depth"}[:o.kind.Dimensions()]
	if o.kind.IsArray() {
		sides = append(sides, "array_size")
	}
	description := fmt.Sprintf(".image_type = %#x", uint32(o.kind))
	for i, side := range sides {
		description += fmt.Sprintf(", .image_%s = %d", side, o.layout.Size[i])
	}
	row, slice := o.layout.APIPitches(o.kind)
	description += fmt.Sprintf(", .image_row_pitch = %d, .image_slice_pitch = %d", row, slice)
	flags := accessInC[o.access] + " | CL_MEM_COPY_HOST_PTR"
	pixels := fmt.Sprintf("host[%d]", index)
	if o.kind == image.Image1DBuffer {
		description += ", .buffer = " + buffer
		flags = accessInC[o.access]
		pixels = "NULL"
	}
	create = fmt.Sprintf("clCreateImage(context, %s, &(cl_image_format){%#x, %#x},\n"+
		"        &(cl_image_desc){%s}, %s, &status)",
		flags, uint32(o.layout.Order), uint32(o.layout.Type), description, pixels)
	fetch = fmt.Sprintf("clEnqueueReadImage(queue, objects[%d], CL_TRUE, (size_t[3]){0}, (size_t[3]){%s}, "+
		"%d, %d, host[%[1]d], 0, NULL, NULL)",
		index, listInC(o.layout.Size[:]), row, slice)
	return create, fetch
}

// argumentsInC returns the last two arguments of each clSetKernelArg.
func (c *comparison) argumentsInC() (arguments []string) {
	for i, param := range c.job.Kernel.Params {
		var text string
		switch arg, b := &c.inputs.Args[i], c.bindingOf(param); {
		case param.Kind == ir.SamplerParam:
			normalised, addressing, filter := samplerOf(arg.Value).APIModes()
			text = fmt.Sprintf("sizeof(cl_sampler), &(cl_sampler){clCreateSampler(context, %d, %#x, %#x, &status)}",
				normalised, addressing, filter)
		case param.Kind == ir.LocalParam:
			text = fmt.Sprintf("%d, NULL", arg.LocalSize)
		case param.Kind == ir.ValueParam:
			text = fmt.Sprintf("%d, %s", len(arg.Value), strings.TrimSpace(bytesInC(arg.Value)))
		case b == nil:
			text = "sizeof(cl_mem), NULL"
		case b.sub:
			text = fmt.Sprintf("sizeof(cl_mem), &(cl_mem){clCreateSubBuffer(objects[%d], %s, "+
				"CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){%d, %d}, &status)}",
				slices.Index(c.objects, b.object), accessInC[b.access], b.Start, b.End-b.Start)
		default:
			text = fmt.Sprintf("sizeof(cl_mem), &objects[%d]", slices.Index(c.objects, b.object))
		}
		arguments = append(arguments, fmt.Sprintf("/* %s */ %s", commentInC(param.Name), text))
	}
	return arguments
}

// checksInC returns an initialiser of the template's struct check for each differing value. A floating-point number or
// a channel of an image passes its check if it is nearer to clinic's value than to the driver's. Other values must be
// exact.
func (c *comparison) checksInC(all differences) (checks []string) {
	for _, d := range all {
		for _, offset := range d.offsets[:min(len(d.offsets), maxChecks)] {
			s, _ := d.scalarAt(offset)
			kind := cmp.Or(map[ir.DataKind]string{ir.SignedData: "SIGNED", ir.FloatData: "REAL"}[s.Kind], "UNSIGNED")
			margin := 0.0
			if s.Kind == ir.FloatData || d.Kind == ir.ImageParam {
				margin = math.Abs(s.number(d.actual)-s.number(d.expected)) / 2
				if !isFinite(margin) {
					margin = math.MaxFloat64
				}
			}
			checks = append(checks, fmt.Sprintf("{%s, %d, %d, %s, %d, %#xull, %.3g}",
				textInC(d.describe(s).Element), slices.Index(c.objects, d.object), d.Start+offset,
				kind, s.Size, s.bits(d.expected), min(margin, 1e308)))
		}
	}
	return checks
}
