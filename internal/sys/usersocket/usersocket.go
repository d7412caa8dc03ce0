// Package usersocket connects processes of one user on one machine.
//
// A socket is known by a directory and a name. Two things keep other users out: the directory must be one that only
// the user can enter, and each end of a connection asks the system who is at the other.
package usersocket

import "net"

// A Listener waits for connections.
type Listener struct{ socket net.Listener }

// Listen creates a socket. Close does not remove it: that is left to whoever removes the directory.
func Listen(dir, name string) (*Listener, error) {
	socket, err := listen(dir, name)
	if err != nil {
		return nil, err
	}
	return &Listener{socket}, nil
}

// Accept waits for a connection from one of the user's processes, and returns it with the ID of that process.
func (l *Listener) Accept() (conn net.Conn, pid int, err error) {
	for {
		conn, err := l.socket.Accept()
		if err != nil {
			return nil, 0, err
		}
		if pid, err := peer(conn); err == nil {
			return conn, pid, nil
		}
		_ = conn.Close()
	}
}

// Close makes Accept fail.
func (l *Listener) Close() error { return l.socket.Close() }

// Dial connects to a socket on which one of the user's processes listens.
func Dial(dir, name string) (net.Conn, error) {
	conn, err := dial(dir, name)
	if err != nil {
		return nil, err
	}
	if _, err := peer(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
