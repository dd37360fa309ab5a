// Package certhash reads and prints the fingerprints of certificates. It imports no
// cryptography, which a wasm client leaves to the browser.
package certhash

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
)

// A Hash is the SHA-256 hash of a certificate in DER.
type Hash [32]byte

// String returns 64 lower-case hexadecimal digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Parse reads a fingerprint as people paste one: in either case, with
// any colons, dashes and white space, and after "sha256:" or OpenSSL's
// "sha256 Fingerprint=".
func Parse(s string) (Hash, error) {
	digits := strings.Map(func(r rune) rune {
		if r == ':' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
	digits = strings.TrimPrefix(strings.TrimPrefix(digits, "sha256"), "fingerprint=")
	sum, err := hex.DecodeString(digits)
	if err != nil || len(sum) != len(Hash{}) {
		return Hash{}, fmt.Errorf("fingerprint %q is not a SHA-256 hash of 64 hexadecimal digits", s)
	}
	return Hash(sum), nil
}

// ParseList reads one fingerprint, or several with commas between them.
func ParseList(list string) (hashes []Hash, err error) {
	for s := range strings.SplitSeq(list, ",") {
		hash, err := Parse(s)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, hash)
	}
	return hashes, nil
}
