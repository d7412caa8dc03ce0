// Package channel carries api.Service between a front end and the processes of the debugged program.
//
// The front end listens on a Unix socket in a directory that only the user can enter, and each process that
// uses OpenCL connects to it. Both ends also ask the kernel who their peer is.
package channel

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

const socketName = "debugger"

// withAddress calls use with the address of the socket in dir. An address holds only 107 bytes,
// fewer than a directory's name may have, so it leads through a descriptor.
func withAddress(dir string, use func(*net.UnixAddr) error) error {
	directory, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer directory.Close()
	var status unix.Stat_t
	if err := unix.Fstat(int(directory.Fd()), &status); err != nil {
		return err
	}
	if int(status.Uid) != os.Geteuid() || status.Mode&0o077 != 0 {
		return fmt.Errorf("%s is not private to this user", dir)
	}
	return use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", directory.Fd(), socketName)})
}

// peer returns the process at the other end, if it is this user's.
func peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var credentials *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) {
		credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	if int(credentials.Uid) != os.Geteuid() {
		return 0, fmt.Errorf("process %d belongs to another user", credentials.Pid)
	}
	return int(credentials.Pid), nil
}

// A watched connection tells of its end as soon as a read meets it, which package rpc does not.
type watched struct {
	io.ReadWriteCloser
	end func()
}

func watch(conn io.ReadWriteCloser, ended chan<- struct{}) watched {
	return watched{conn, sync.OnceFunc(func() { close(ended) })}
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.ReadWriteCloser.Read(p)
	if err != nil {
		w.end()
	}
	return n, err
}
