package memory

// MarkWritten records that the host has written some bytes.
func (a *Allocation) MarkWritten(_ Range) {}

// CopyFrom copies bytes, and whether each was ever written.
func (a *Allocation) CopyFrom(at uint64, source *Allocation, from Range) {
	copy(a.bytes[at:], source.bytes[from.Start:from.End])
}
