package devcert

import (
	"crypto/tls"
	"sync"
	"time"
)

// rotation is how long a certificate is next in line. Since it rotates only when asked, a
// certificate may be three times that old before it is dropped, which is within its lifetime.
const rotation = 4 * 24 * time.Hour

// A Rotation always has a certificate that browsers trust by its hash. It names each one days
// before showing it, so no client is caught between learning a hash and using it. The zero value
// is ready, and is safe for concurrent use.
type Rotation struct {
	mu            sync.Mutex
	present, next tls.Certificate
	rotated       time.Time
}

// pair returns the present certificate and the next one, and first rotates them if that is due.
func (r *Rotation) pair() (present, next tls.Certificate, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now().Round(0) // the wall clock, which runs while a laptop sleeps
	age := now.Sub(r.rotated)
	if age >= -clockSkew && age < rotation {
		return r.present, r.next, nil
	}
	present = r.next
	if age < 0 || age >= 2*rotation {
		if present, err = New(); err != nil {
			return present, next, err
		}
	}
	if next, err = New(); err == nil {
		r.present = present
		r.next = next
		r.rotated = now
	}
	return present, next, err
}

// Certificate is a tls.Config's GetCertificate.
func (r *Rotation) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	present, _, err := r.pair()
	return &present, err
}

// Fingerprints returns those of the present certificate and the next, with a comma between.
func (r *Rotation) Fingerprints() (string, error) {
	present, next, err := r.pair()
	if err != nil {
		return "", err
	}
	return FingerprintOf(present.Certificate[0]).String() + "," + FingerprintOf(next.Certificate[0]).String(), nil
}
