package quicport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/quic-go/quic-go"
)

// resettableID is the length in bytes of a listener's connection ids. quic-go sends a reset only
// in answer to a packet of over 42 bytes. With its default of 4, a heartbeat's would be too short.
const resettableID = 20

// enableResets makes s tell a peer whose connection it does not know, instead of leaving it to time
// out. The peer believes only a listener that has the same key as before, so that comes from the
// first private key in confs, which lasts across restarts. With none it is random.
func enableResets(s *Socket, confs ...*tls.Config) {
	// Whoever has the key can reset the others' connections, so servers that share a certificate
	// must not share it (RFC 9000, section 21.11).
	host, _ := os.Hostname() // without one, the address alone tells them apart
	mac := hmac.New(sha256.New, secret(confs))
	_, _ = fmt.Fprintf(mac, "facet stateless reset %q %v", host, s.Conn.LocalAddr()) // cannot fail
	s.StatelessResetKey = (*quic.StatelessResetKey)(mac.Sum(nil))
	s.ConnectionIDLength = resettableID
}

func secret(confs []*tls.Config) []byte {
	for _, conf := range confs {
		if conf == nil || len(conf.Certificates) == 0 {
			continue
		}
		if key, err := x509.MarshalPKCS8PrivateKey(conf.Certificates[0].PrivateKey); err == nil { // it fails for a key that is kept in hardware
			return key
		}
	}
	return []byte(rand.Text())
}
