package server

// faults hands errors that have no caller to Config.OnError. That is the game's code, so it must not
// run while the server's state is half changed.
type faults struct {
	onError func(error)
	held    bool
	queue   []error
}

// report delivers err, or queues it while faults are held. It ignores nil.
func (f *faults) report(err error) {
	if err == nil {
		return
	}
	f.queue = append(f.queue, err)
	if !f.held {
		f.deliver()
	}
}

// deliver empties the queue into onError.
func (f *faults) deliver() {
	queue := f.queue
	f.queue = nil
	for _, err := range queue {
		f.onError(err)
	}
}
