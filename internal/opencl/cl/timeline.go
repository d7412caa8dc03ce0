package cl

import (
	"time"

	"clinic/internal/exec/job"
)

var commandNames = map[CommandType]string{
	commandLaunch: "launch", commandTask: "task", commandMarker: "marker", commandBarrier: "barrier", commandMigrate: "migrate",
	commandRead: "read buffer", commandWrite: "write buffer", commandCopy: "copy buffer", commandFill: "fill buffer",
	commandReadRect: "read rectangle", commandWriteRect: "write rectangle", commandCopyRect: "copy rectangle",
	commandMap: "map buffer", commandMapImage: "map image", commandUnmap: "unmap",
	commandReadImage: "read image", commandWriteImage: "write image", commandCopyImage: "copy image", commandFillImage: "fill image",
	commandImageToBuffer: "copy image to buffer", commandBufferToImage: "copy buffer to image",
	commandSVMFree: "free SVM", commandSVMCopy: "copy SVM", commandSVMFill: "fill SVM",
	commandSVMMap: "map SVM", commandSVMUnmap: "unmap SVM", commandSVMMigrate: "migrate SVM",
}

// announce tells whoever keeps a timeline of a command that has just run.
func (p *Platform) announce(e *Event, start time.Time) {
	c := job.Command{Queue: e.Queue.serial, Name: commandNames[e.Type], Start: start, End: time.Now()}
	switch w := e.work.(type) {
	case *launch:
		c.Name, c.Kernel = w.kernel.Code.Name, true
	case *transfer:
		for _, o := range w.operands {
			c.Bytes, c.Host = o.box.width*o.box.rows*o.box.slices, c.Host || o.buffer == nil
		}
	}
	p.Finished(c)
}
