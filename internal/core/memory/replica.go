package memory

// A Use is what the host is about to do with some bytes.
type Use uint8

// The uses.
const (
	Reading Use = iota
	Changing
	Replacing // overwriting all of the bytes without reading them
)

// A Replica is an allocation's copy on a real device, where some bytes may be newer.
type Replica interface {
	// Yield makes a part of the host's copy ready for a use. It fetches the bytes that are newer on the device if
	// they are needed, and notes those that the host is going to change.
	Yield(part Range, use Use)
	// Drop is called when the allocation no longer has the replica. Any goroutine may call it.
	Drop()
}

// Part returns some of the contents. Unlike Bytes, it fetches no other part from a replica.
func (a *Allocation) Part(part Range, use Use) []byte {
	if a.replica != nil {
		a.replica.Yield(part, use)
	}
	if use == Replacing {
		a.ExpectDense(part)
	}
	return a.bytes[part.Start:part.End]
}

// Replica returns the allocation's replica. If there is none yet, it calls replicate to make one from the host's copy.
func (a *Allocation) Replica(replicate func(host []byte) Replica) Replica {
	if a.replica == nil {
		a.replica = replicate(a.bytes)
	}
	return a.replica
}

// Recall brings the contents back to the host, and drops the replica.
func (a *Allocation) Recall() {
	a.Bytes()
	a.dropReplica()
}

func (a *Allocation) dropReplica() {
	if a.replica != nil {
		a.replica.Drop()
		a.replica = nil
	}
}
