package quicport

import (
	"strings"

	"github.com/quic-go/quic-go"
)

// maxAbortReason is in bytes. quic-go sends no CONNECTION_CLOSE at all if the
// reason does not fit one packet.
const maxAbortReason = 256

// Abort closes conn at once, losing whatever the peer has not read.
func Abort(conn *quic.Conn, code uint32, reason string) {
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxAbortReason)], "")
	_ = conn.CloseWithError(quic.ApplicationErrorCode(code), reason) // always nil
}
