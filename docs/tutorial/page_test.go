// Package tutorial_test follows the tutorial as a reader does, and holds the page to the programs.
package tutorial_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// block matches a fenced block, and the line before it if that says which file it is.
var block = regexp.MustCompile("(?ms)(?:^(Create|Replace) `(\\w+\\.go)`:\n\n)?^```(\\w+)\n(.*?)^```")

// A step is what one section of the page shows.
type step struct {
	files    map[string]string // all that the reader has typed so far
	commands [][]string        // the flags of each "go run ."
	screens  []string
}

// readSteps returns the page's steps by the names of their folders.
func readSteps(t *testing.T) map[string]step {
	page, err := os.ReadFile("../tutorial.md")
	require.NoError(t, err)
	steps := map[string]step{}
	var last step
	for i, section := range strings.Split(string(page), "\n## Step ")[1:] {
		last = readStep(t, section, last)
		steps[fmt.Sprint("step", i+1)] = last
	}
	return steps
}

func readStep(t *testing.T, section string, before step) step {
	s := step{files: map[string]string{}}
	maps.Copy(s.files, before.files)
	for _, match := range block.FindAllStringSubmatch(section, -1) {
		verb, name, language, text := match[1], match[2], match[3], match[4]
		switch language {
		case "go":
			require.NotEmpty(t, name, "the page does not say where this goes:\n%s", text)
			require.Equal(t, verb == "Replace", s.files[name] != "", "%s %s", verb, name)
			s.files[name] = text
		case "sh":
			for line := range strings.Lines(text) {
				if flags, ok := strings.CutPrefix(line, "go run ."); ok {
					s.commands = append(s.commands, strings.Fields(flags))
				}
			}
		case "text":
			s.screens = append(s.screens, text)
		}
	}
	return s
}

func TestTypingThePageGivesEachStepsProgram(t *testing.T) {
	steps := readSteps(t)
	folders, err := filepath.Glob("step?")
	require.NoError(t, err)
	require.Len(t, steps, len(folders))
	for _, folder := range folders {
		paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
		require.NoError(t, err)
		program := map[string]string{}
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			program[filepath.Base(path)] = string(text)
		}
		require.Equal(t, program, steps[folder].files, folder)
	}
}
