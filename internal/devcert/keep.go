package devcert

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Keep loads a certificate and its key from PEM files. If neither exists it first writes a new
// one there, so that a server keeps its fingerprint across restarts. It never overwrites a file.
func Keep(certFile, keyFile string) (tls.Certificate, error) {
	if missing(certFile) && missing(keyFile) {
		if err := create(certFile, keyFile); err != nil {
			return tls.Certificate{}, fmt.Errorf("saving a new certificate: %w", err)
		}
	}
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return cert, fmt.Errorf("loading the certificate %s and its key %s: %w", certFile, keyFile, err)
	}
	return cert, nil
}

func missing(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist)
}

func create(certFile, keyFile string) error {
	cert, err := New()
	if err != nil {
		return err
	}
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	if err != nil {
		return err
	}
	if err := write(keyFile, 0o600, &pem.Block{Type: "PRIVATE KEY", Bytes: key}); err != nil {
		return err
	}
	if err := write(certFile, 0o644, &pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}); err != nil {
		return errors.Join(err, os.Remove(keyFile)) // or the next start would find half a pair
	}
	return nil
}

func write(name string, perm fs.FileMode, block *pem.Block) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	return errors.Join(pem.Encode(f, block), f.Close())
}
