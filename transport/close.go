package transport

import (
	"fmt"
	"time"
	"unicode/utf8"
)

const (
	// FlushTimeout is how long a closed connection goes on sending its backlog.
	FlushTimeout = 5 * time.Second
	// MaxReason is how many bytes of a reason for closing reach the peer.
	MaxReason = 1024
)

// The codes with which carriers close connections by themselves. Codes below
// 0xFFFFFF00 are the application's.
const (
	CodeShutdown uint32 = 0xFFFFFF00 + iota // the listener was closed
	CodeBusy                                // the listener is at one of its limits
	CodeProtocol                            // one end broke the protocol or a size limit
)

// A CloseError says that one end closed the connection on purpose.
type CloseError struct {
	Code   uint32
	Reason string // untrusted text if Remote
	Remote bool   // the peer closed it
}

// NewCloseError returns the error for a local Close. It cuts reason to at most
// [MaxReason] bytes, between two characters.
func NewCloseError(code uint32, reason string) *CloseError {
	if len(reason) > MaxReason {
		n := MaxReason
		for n > MaxReason-utf8.UTFMax+1 && !utf8.RuneStart(reason[n]) {
			n--
		}
		reason = reason[:n]
	}
	return &CloseError{Code: code, Reason: reason}
}

// Error says which end closed the connection, and why.
func (e *CloseError) Error() string {
	by := "locally"
	if e.Remote {
		by = "by the peer"
	}
	if e.Reason == "" {
		return fmt.Sprintf("transport: closed %s (code %d)", by, e.Code)
	}
	return fmt.Sprintf("transport: closed %s (code %d): %q", by, e.Code, e.Reason)
}
