package main

import (
	"time"

	"golang.org/x/sys/unix"
)

func processCPU() time.Duration { return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) }

func threadCPU() time.Duration { return readClock(unix.CLOCK_THREAD_CPUTIME_ID) }

func readClock(id int32) time.Duration {
	var used unix.Timespec
	check(unix.ClockGettime(id, &used))
	return time.Duration(used.Nano())
}
