package devcert

import (
	"crypto/x509"
	"regexp"
	"strings"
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

func TestParseFingerprint(t *testing.T) {
	want := FingerprintOf([]byte("certificate"))
	plain := want.String()
	pairs := regexp.MustCompile("..").FindAllString(strings.ToUpper(plain), -1)
	for _, s := range []string{
		plain, " " + plain + "\r\n", "sha256:" + plain, "SHA-256 " + plain,
		strings.Join(pairs, ":"), strings.Join(pairs, " "), "sha256 Fingerprint=" + strings.Join(pairs, ":"),
	} {
		got, err := ParseFingerprint(s)
		require.NoError(t, err, s)
		assert.Equal(t, want, got, s)
	}
	for _, s := range []string{"", " ", plain[2:], plain[1:], plain + "00", "g" + plain[1:]} {
		_, err := ParseFingerprint(s)
		assert.ErrorContains(t, err, "64 hexadecimal digits", s)
	}
}
