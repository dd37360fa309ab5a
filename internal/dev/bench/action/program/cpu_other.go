//go:build !linux

package main

import (
	"errors"
	"time"
)

func processCPU() time.Duration { return threadCPU() }

func threadCPU() time.Duration {
	check(errors.New("CPU time is measured only on Linux"))
	return 0
}
