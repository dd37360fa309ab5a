package quicport

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A doorbell lets one goroutine wait for a socket that Go's poller does not watch. It is an epoll
// instance that the poller does watch, and that reports the socket once for each wait.
type doorbell struct {
	file     *os.File
	raw      syscall.RawConn
	socket   int
	deadline atomic.Pointer[time.Time]

	// The state of a wait.
	armed   bool
	failure error
	pollFn  func(uintptr) bool // a method value, made once so that it costs no allocation
}

func newDoorbell(socket int) (*doorbell, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	if err := errors.Join(
		os.NewSyscallError("fcntl", unix.SetNonblock(fd, true)),
		os.NewSyscallError("epoll_ctl", unix.EpollCtl(fd, unix.EPOLL_CTL_ADD, socket, &unix.EpollEvent{Events: unix.EPOLLONESHOT})),
	); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	d := &doorbell{file: os.NewFile(uintptr(fd), "epoll"), socket: socket}
	d.pollFn = d.poll
	if d.raw, err = d.file.SyscallConn(); err != nil {
		return nil, errors.Join(err, d.file.Close())
	}
	return d, nil
}

// wait returns when the socket has a packet, or with an error at the deadline or once it is closed.
func (d *doorbell) wait() error {
	d.armed = false
	if err := d.raw.Read(d.pollFn); err != nil {
		return err
	}
	return d.failure
}

// poll reports whether the wait is over. It looks for an event straight after arming too: one that
// an earlier wait left behind would not wake the poller again.
func (d *doorbell) poll(fd uintptr) bool {
	if !d.armed {
		d.armed = true
		once := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT}
		d.failure = os.NewSyscallError("epoll_ctl", unix.EpollCtl(int(fd), unix.EPOLL_CTL_MOD, d.socket, &once))
	}
	// Taking the event silences the bell. If that fails, the only harm is a wake-up for nothing.
	var events [1]unix.EpollEvent
	n, err := unix.EpollWait(int(fd), events[:], 0)
	return n > 0 || err != nil || d.failure != nil
}

func (d *doorbell) setDeadline(t time.Time) error {
	d.deadline.Store(&t)
	return d.file.SetReadDeadline(t)
}

// err reports a deadline that has passed, for a reader that is too busy to wait.
func (d *doorbell) err() error {
	if t := d.deadline.Load(); t != nil && !t.IsZero() && !time.Now().Before(*t) {
		return os.ErrDeadlineExceeded
	}
	return nil
}
