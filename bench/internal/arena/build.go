// Package arena builds the action game, from the working tree and from a release, and runs one turn
// of it at a time: a server in one process, and its players in another.
package arena

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Release is the commit that the working tree is compared with.
const Release = "8950e6c"

const game = "internal/dev/bench/action"

// Build compiles the game with the working tree, into dir, and returns the program.
func Build(ctx context.Context, dir string) (string, error) {
	root, err := moduleRoot(ctx)
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "checkout")
	_, err = run(ctx, root, "go", "build", "-o", program, "./"+game+"/program")
	return program, err
}

// BuildRelease is Build with the library of Release, which it takes from the history.
func BuildRelease(ctx context.Context, dir string) (string, error) {
	root, err := moduleRoot(ctx)
	if err != nil {
		return "", err
	}
	archive, tree, program := filepath.Join(dir, "release.tar"), filepath.Join(dir, "tree"), filepath.Join(dir, "release")
	if _, err := run(ctx, root, "git", "archive", "-o", archive, Release); err != nil {
		return "", fmt.Errorf("the release is built from the full history: %w", err)
	}
	if err := os.CopyFS(filepath.Join(tree, game), os.DirFS(filepath.Join(root, game))); err != nil {
		return "", err
	}
	if _, err := run(ctx, tree, "tar", "-xf", archive); err != nil {
		return "", err
	}
	// With -trimpath the build cache serves the next run, whose folder has another name.
	_, err = run(ctx, tree, "go", "build", "-trimpath", "-buildvcs=false", "-tags", "released", "-o", program, "./"+game+"/program")
	return program, err
}

func moduleRoot(ctx context.Context) (string, error) {
	return run(ctx, "", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/facet/facet")
}

// run returns a command's output, without the space around it.
func run(ctx context.Context, dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(bytes.TrimSpace(out)), nil
}
