package certhash

import (
	"crypto/sha256"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFingerprintsAreReadAsPeoplePasteThem(t *testing.T) {
	want := Hash(sha256.Sum256([]byte("certificate")))
	plain := want.String()
	pairs := regexp.MustCompile("..").FindAllString(strings.ToUpper(plain), -1)
	for _, s := range []string{
		plain, " " + plain + "\r\n", "sha256:" + plain, "SHA-256 " + plain,
		strings.Join(pairs, ":"), strings.Join(pairs, " "), "sha256 Fingerprint=" + strings.Join(pairs, ":"),
	} {
		got, err := Parse(s)
		require.NoError(t, err, s)
		assert.Equal(t, want, got, s)
	}
	for _, s := range []string{"", " ", plain[2:], plain[1:], plain + "00", "g" + plain[1:]} {
		_, err := Parse(s)
		assert.ErrorContains(t, err, "64 hexadecimal digits", s)
	}
}
