package kerneltest

import (
	"fmt"
	"strings"

	"clinic/internal/compiler/image"
)

var (
	channelTypes = map[element]image.Type{
		elements["uchar"]: image.UNorm8, elements["float"]: image.Float,
		elements["int"]: image.Signed32, elements["uint"]: image.Unsigned32,
	}
	channelOrders = map[uint64]image.Order{1: image.R, 2: image.RG, 4: image.RGBA}
)

// describeImage takes the argument's elements for the channels of an image with sizes such as "4,2".
func (a *argument) describeImage(sizes string) error {
	d := image.Description{Size: [3]uint64{1, 1, 1}}
	for i, size := range strings.SplitN(sizes, ",", len(d.Size)) {
		d.Size[i] = number(size, 0)
	}
	channels := a.view.Size / a.Size() / max(d.Size[0]*d.Size[1]*d.Size[2], 1)
	d.Format = image.Format{Order: channelOrders[channels], Type: channelTypes[a.element]}
	d.Pitch[0] = d.Format.Size() * d.Size[0]
	d.Pitch[1] = d.Pitch[0] * d.Size[1]
	if d.Pitch[1]*d.Size[2] != a.view.Size {
		return fmt.Errorf("%s is no image of %s pixels", a.name, sizes)
	}
	a.image = d.Encode()
	return nil
}
