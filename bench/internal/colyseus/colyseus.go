// Package colyseus runs the workloads on @colyseus/schema, through Node.
package colyseus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

var (
	//go:embed package.json package-lock.json
	manifest embed.FS
	//go:embed package-lock.json
	lock []byte
	//go:embed bench.mjs
	script []byte
)

// A Driver is the installed benchmark script.
type Driver struct{ path string }

// A Result describes one tick of a workload.
type Result struct {
	Millis   float64 `json:"ms_per_tick"` // median CPU time
	Checksum struct {
		Count  int     `json:"count"`
		Health int     `json:"sum_health"`
		X      float64 `json:"sum_x"`
		XZ     float64 `json:"sum_xz"`
	} `json:"checksum"`
}

// Install puts the script and its locked packages in the user's cache, unless they
// are there already.
func Install(ctx context.Context) (*Driver, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return nil, errors.New("node is not on the PATH")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	version := sha256.Sum256(bytes.Join([][]byte{lock, script}, nil))
	dir := filepath.Join(cache, "facet-bench", fmt.Sprintf("colyseus-%x", version[:6]))
	if _, err := os.Stat(dir); err != nil {
		if err := install(ctx, dir); err != nil {
			return nil, err
		}
	}
	return &Driver{filepath.Join(dir, "bench.mjs")}, nil
}

// install fills a temporary folder and renames it, so that dir is whole or absent.
func install(ctx context.Context, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "installing-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.CopyFS(staging, manifest); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staging, "bench.mjs"), script, 0o600); err != nil {
		return err
	}
	npm := exec.CommandContext(ctx, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")
	npm.Dir = staging
	if _, err := output(ctx, npm); err != nil {
		return fmt.Errorf("npm ci: %w", err)
	}
	return os.Rename(staging, dir)
}

// Run measures up to the given number of ticks of one workload, in a process of
// its own.
func (d *Driver) Run(ctx context.Context, workload string, ticks int) (Result, error) {
	node := exec.CommandContext(ctx, "node", "--expose-gc", d.path, "--child", workload)
	node.Env = append(os.Environ(), "TICKS="+strconv.Itoa(ticks))
	var result Result
	out, err := output(ctx, node)
	if err != nil {
		return result, fmt.Errorf("node: %w", err)
	}
	if err := json.Unmarshal(out, &result); err != nil {
		return result, fmt.Errorf("reading the driver's output: %w", err)
	}
	return result, nil
}

// output runs cmd. An error gives the reason that ctx ended, or what cmd complained of.
func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case exited:
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
