package devcert

import (
	"crypto/x509"
	"testing"
	"testing/synctest"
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

func TestRotationNeverShowsAnExpiredOrUnannouncedCertificate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Rotation
		const day = 24 * time.Hour
		for _, pause := range []time.Duration{day, 3 * day, 7*day + 23*time.Hour, 3*day + 23*time.Hour, time.Hour, 30 * day, 4 * day} {
			announced, err := r.Fingerprints()
			require.NoError(t, err)
			time.Sleep(pause)
			cert, err := r.Certificate(nil)
			require.NoError(t, err)
			leaf, err := x509.ParseCertificate(cert.Certificate[0])
			require.NoError(t, err)
			assert.WithinRange(t, time.Now(), leaf.NotBefore, leaf.NotAfter)
			if pause < 8*day {
				assert.Contains(t, announced, FingerprintOf(leaf.Raw).String())
			}
		}
	})
}
