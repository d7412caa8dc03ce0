// Package channel carries api.Service between a front end and the processes of the debugged program.
//
// The front end listens on a socket in the run's directory, and each process that uses OpenCL connects to it. Calls
// then go the other way, by package net/rpc: the process is the server (serve.go), and the front end is the client
// (process.go). Both take the name and the types of each call from one table (methods.go).
package channel

import (
	"io"
	"sync"
)

const socketName = "debugger"

// A watchedConn calls a function as soon as a read finds that the connection has ended.
// Package rpc would let that be known only at the next call.
type watchedConn struct {
	io.ReadWriteCloser
	onEnd func()
}

// closeOnEnd returns a connection that closes a channel when it ends.
func closeOnEnd(conn io.ReadWriteCloser, ended chan<- struct{}) watchedConn {
	return watchedConn{conn, sync.OnceFunc(func() { close(ended) })}
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.ReadWriteCloser.Read(p)
	if err != nil {
		c.onEnd()
	}
	return n, err
}
