package usersocket

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

func listen(dir, name string) (net.Listener, error) {
	directory, err := openPrivate(dir)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	socket, err := net.ListenUnix("unix", addressIn(directory, name))
	if err != nil {
		return nil, err
	}
	socket.SetUnlinkOnClose(false) // the address leads to the socket only while the directory is open
	return socket, nil
}

func dial(dir, name string) (net.Conn, error) {
	directory, err := openPrivate(dir)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	return net.DialUnix("unix", nil, addressIn(directory, name))
}

// openPrivate opens a directory, and refuses it if another user owns it or has any right to it.
func openPrivate(dir string) (*os.File, error) {
	directory, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	var status unix.Stat_t
	err = unix.Fstat(int(directory.Fd()), &status)
	if err == nil && (int(status.Uid) != os.Geteuid() || status.Mode&0o077 != 0) {
		err = fmt.Errorf("%s is not private to this user", dir)
	}
	if err != nil {
		_ = directory.Close()
		return nil, err
	}
	return directory, nil
}

// addressIn returns the address of a socket in an open directory. An address holds only 107 bytes, fewer than
// the directory's path may have, so it names the directory by its descriptor.
func addressIn(directory *os.File, name string) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", directory.Fd(), name)}
}

// peer returns the process at the other end of a connection, or an error if that belongs to another user.
func peer(conn net.Conn) (pid int, err error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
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
