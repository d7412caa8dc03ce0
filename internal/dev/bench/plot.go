package bench

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Shapes tell the platforms apart where colours do not.
var marks = []draw.GlyphStyle{
	{Color: color.RGBA{0x00, 0x72, 0xb2, 0xff}, Radius: 4, Shape: draw.RingGlyph{}},
	{Color: color.RGBA{0x00, 0x9e, 0x73, 0xff}, Radius: 4, Shape: draw.TriangleGlyph{}},
	{Color: color.RGBA{0xd5, 0x5e, 0x00, 0xff}, Radius: 3, Shape: draw.CircleGlyph{}},
	{Color: color.RGBA{0xcc, 0x79, 0xa7, 0xff}, Radius: 4, Shape: draw.SquareGlyph{}},
	{Color: color.Black, Radius: 4, Shape: draw.CrossGlyph{}},
}

// Plot draws the ratios, one line for each workload, in the format that the file's extension names.
func (r *Results) Plot(path string) error {
	const rowHeight, margin, width = 14, 45, 560
	plot.DefaultFont.Variant = "Sans"
	p := plot.New()
	grid := plotter.NewGrid()
	grid.Horizontal.Color = color.Gray{Y: 0xe4}
	grid.Vertical.Color = grid.Horizontal.Color
	// The legend gets empty lines above the workloads.
	lines := len(r.rows) + len(r.platforms) - 1
	baseline, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(lines)}})
	if err != nil {
		return err
	}
	p.Add(grid, baseline)

	rows := slices.Clone(r.rows)
	slices.Reverse(rows)
	for i := 1; i < len(r.platforms); i++ {
		var points plotter.XYs
		for y, row := range rows {
			if ratio, ok := row.ratio(i); ok {
				points = append(points, plotter.XY{X: ratio, Y: float64(y)})
			}
		}
		scatter, err := plotter.NewScatter(points)
		if err != nil {
			return err
		}
		scatter.GlyphStyle = marks[(i-1)%len(marks)]
		p.Add(scatter)
		p.Legend.Add(r.platforms[i], scatter)
	}
	var names []string
	for _, row := range rows {
		names = append(names, row.Name)
	}
	p.NominalY(names...)
	p.Y.Padding = 12 // a viewer may use a wider font
	p.Legend.Top = true
	p.Legend.XOffs = -8
	p.X.Label.Text = fmt.Sprintf("time as a multiple of %s's (less is faster)", r.platforms[0])
	p.X.Min = math.Exp2(math.Ceil(math.Log2(p.X.Min)) - 1)
	p.X.Max = math.Exp2(math.Floor(math.Log2(p.X.Max)) + 1.1)
	p.X.Scale = plot.LogScale{}
	p.X.Tick.Marker = plot.TickerFunc(powersOfTwo)
	return p.Save(width, vg.Length(margin+rowHeight*lines), path)
}

func powersOfTwo(low, high float64) (ticks []plot.Tick) {
	for x := low; x <= high; x *= 2 {
		label := fmt.Sprint(x)
		if x < 1 {
			label = fmt.Sprint("1/", 1/x)
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: label})
	}
	return ticks
}
