//go:build !unix

package capacity

import (
	"errors"
	"time"
)

func cpuTime() (time.Duration, error) {
	return 0, errors.New("measuring a process's CPU time needs a Unix system")
}
