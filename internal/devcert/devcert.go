// Package devcert is the carriers' use of certificates: making self-signed ones, trusting
// one by its fingerprint, and describing a peer's.
package devcert

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"time"

	"github.com/facet/facet/internal/carrier/certhash"
)

// Browsers trust a certificate by its hash only if it uses P-256 and lasts at
// most 14 days.
const (
	lifetime  = 13 * 24 * time.Hour
	clockSkew = time.Hour
)

// New returns a certificate for localhost, with a new key.
func New() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("generate a key: %w", err)
	}
	start := time.Now().Add(-clockSkew)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Facet development certificate"},
		NotBefore:   start,
		NotAfter:    start.Add(lifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("sign a certificate: %w", err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

// FingerprintOf hashes a certificate in DER.
func FingerprintOf(der []byte) certhash.Hash { return sha256.Sum256(der) }
