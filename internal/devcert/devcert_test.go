package devcert

import (
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCertificateSuitsBrowsers(t *testing.T) {
	cert, err := New()
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(cert.Certificate[0])
	require.NoError(t, err)
	assert.Equal(t, x509.ECDSAWithSHA256, leaf.SignatureAlgorithm)
	assert.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), 14*24*time.Hour)
	assert.WithinRange(t, time.Now(), leaf.NotBefore, leaf.NotAfter)
}
