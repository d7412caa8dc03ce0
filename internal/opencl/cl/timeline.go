package cl

import (
	"time"

	"clinic/internal/exec/job"
)

var commandNames = map[CommandType]string{
	commandLaunch: "launch", commandTask: "task",
	commandMarker: "marker", commandBarrier: "barrier", commandMigrate: "migrate",
	commandRead: "read buffer", commandWrite: "write buffer", commandCopy: "copy buffer", commandFill: "fill buffer",
	commandReadRect: "read rectangle", commandWriteRect: "write rectangle", commandCopyRect: "copy rectangle",
	commandMap: "map buffer", commandMapImage: "map image", commandUnmap: "unmap",
	commandReadImage: "read image", commandWriteImage: "write image",
	commandCopyImage: "copy image", commandFillImage: "fill image",
	commandImageToBuffer: "copy image to buffer", commandBufferToImage: "copy buffer to image",
	commandSVMFree: "free SVM", commandSVMCopy: "copy SVM", commandSVMFill: "fill SVM",
	commandSVMMap: "map SVM", commandSVMUnmap: "unmap SVM", commandSVMMigrate: "migrate SVM",
	commandUSMFill: "fill USM", commandUSMCopy: "copy USM", commandUSMMigrate: "migrate USM", commandUSMAdvise: "advise USM",
}

// reportFinished describes a command that has just run to Config.Finished, for a tool that draws a timeline.
func (p *Platform) reportFinished(e *Event, start time.Time) {
	c := job.Command{Queue: e.Queue.serial, Name: commandNames[e.Type], Start: start, End: time.Now()}
	switch w := e.work.(type) {
	case *launch:
		c.Name = w.kernel.Code.Name
		c.Kernel = true
	case *transfer:
		for _, o := range w.operands {
			c.Bytes = o.layout.size() // the same on both sides
			c.Host = c.Host || o.buffer == nil
		}
	}
	p.Finished(c)
}
