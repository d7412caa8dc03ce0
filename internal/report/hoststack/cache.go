package hoststack

// A Return is a return address that an unwinder found, and the word of the stack that holds it.
type Return struct {
	Address uintptr
	Slot    uintptr
}

// A Cache recognises a stack that it has seen before, without unwinding it again.
//
// Unwinding takes microseconds, which is more than a small launch. But the stack pointer tells
// where the first return address is, and each return address identifies a function, whose frame
// size tells where the next one is. So the cache is a trie: read a slot, follow the edge with
// that value. A helper that is called from two lines thus gives two different stacks.
//
// The zero value is ready for use. A Cache is not safe for concurrent use.
type Cache struct {
	roots map[root]*node
	nodes int
}

// An Origin is the innermost end of a stack.
type Origin struct {
	Function int // any number that tells OpenCL's functions apart

	// These are the registers of that function, as they will be when the call that it is making returns.
	PC, StackPointer, FramePointer uintptr
	// StackEnd says how far memory is sure to be readable from StackPointer upwards. It is 0 if that is not known.
	StackEnd uintptr
}

// A root is the part of an Origin that selects a trie.
type root struct {
	function     int
	stackPointer uintptr
}

func (o Origin) root() root { return root{o.Function, o.StackPointer} }

type node struct {
	address uintptr // the return address that leads here
	slot    uintptr // where the next one is; 0 in a leaf
	next    []*node
	call    *Call // in a leaf
}

// maxNodes bounds the cache, which starts afresh when it is full.
const maxNodes = 1 << 16

// maxCallers bounds the edges of one node, and so the time to search them. With a wrong unwind table, the word that
// is taken for a return address may be different in every call.
const maxCallers = 1 << 10

// Find returns the call that the current thread's stack stands for, or nil.
// The frames above the origin must still be live.
func (c *Cache) Find(origin Origin) *Call {
	memory := memoryOf(origin)
	at := c.roots[origin.root()]
	for at != nil && at.slot != 0 {
		address, ok := memory.word(at.slot) // the slot may have been on a stack that has since been freed
		if !ok {
			return nil
		}
		at = at.follow(address)
	}
	if at == nil {
		return nil
	}
	return at.call
}

func (n *node) follow(address uintptr) *node {
	for _, next := range n.next {
		if next.address == address {
			return next
		}
	}
	return nil
}

// Add returns the call for a stack that was unwound, innermost frame first, and remembers it.
func (c *Cache) Add(origin Origin, function string, stack []Return) *Call {
	call := &Call{function: function, returns: make([]uintptr, len(stack))}
	for i, frame := range stack {
		call.returns[i] = frame.Address & addressMask
	}
	*c.leaf(origin.root(), stack) = node{address: lastAddress(stack), call: call}
	return call
}

func lastAddress(stack []Return) uintptr {
	if len(stack) == 0 {
		return 0
	}
	return stack[len(stack)-1].Address
}

func (c *Cache) leaf(origin root, stack []Return) *node {
	if c.roots == nil || c.nodes > maxNodes {
		*c = Cache{roots: map[root]*node{}}
	}
	at := c.roots[origin]
	if at == nil {
		at = &node{}
		c.roots[origin] = at
		c.nodes++
	}
	for _, frame := range stack {
		if at.slot != frame.Slot { // new, or a frame whose size varies
			*at = node{address: at.address, slot: frame.Slot}
		}
		next := at.follow(frame.Address)
		if next == nil {
			if len(at.next) == maxCallers {
				at.next = nil
			}
			next = &node{address: frame.Address}
			at.next = append(at.next, next)
			c.nodes++
		}
		at = next
	}
	return at
}
