package capacity

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
)

// A process is the parent's handle on a child that runs a server or a helper.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

func start(ctx context.Context) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.CommandContext(ctx, self)}
	p.cmd.Env = append(os.Environ(), childEnv+"=1")
	p.cmd.Stderr = os.Stderr
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = json.NewDecoder(out)
	return p, p.cmd.Start()
}

func ask[Reply, Request any](p *process, request Request) (reply Reply, err error) {
	if err := json.NewEncoder(p.in).Encode(request); err != nil {
		return reply, err
	}
	err = p.out.Decode(&reply)
	return reply, err
}

func (p *process) stop() error { return errors.Join(p.in.Close(), p.cmd.Wait()) }
