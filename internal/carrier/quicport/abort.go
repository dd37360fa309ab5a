package quicport

import (
	"math"
	"strings"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/transport"
)

// maxAbortReason is in bytes. quic-go sends no CONNECTION_CLOSE at all if the
// reason does not fit one packet.
const maxAbortReason = 256

// webCodes is added to a close code under HTTP/3, whose own codes are all below it. Peers that
// do not know the result treat it as a close without an error.
const webCodes = 1 << 56

// Abort closes conn at once, losing whatever the peer has not read.
func Abort(conn *quic.Conn, code uint32, reason string) {
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxAbortReason)], "")
	wire := quic.ApplicationErrorCode(code)
	if conn.ConnectionState().TLS.NegotiatedProtocol == WebProtocol {
		wire += webCodes
	}
	_ = conn.CloseWithError(wire, reason) // always nil
}

// WebAbort returns what Abort was given for the HTTP/3 connection that ended with e, or nil if
// something else closed it.
func WebAbort(e *quic.ApplicationError) *transport.CloseError {
	if e.ErrorCode&^math.MaxUint32 != webCodes {
		return nil
	}
	closed := transport.NewCloseError(uint32(e.ErrorCode), e.ErrorMessage)
	closed.Remote = e.Remote
	return closed
}
