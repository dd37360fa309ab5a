package doctest_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// hiddenEffects returns the place of each if and switch, in the source files of a tree for every platform, whose
// initialiser does something other than prepare its condition.
func hiddenEffects(t *testing.T, tree fs.FS) (places []string) {
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if skipped(entry) {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		require.NoError(t, err)
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if hidesEffect(node) {
				places = append(places, fmt.Sprintf("%s:%d", name, positions.Position(node.Pos()).Line))
			}
		}
		return nil
	}))
	return places
}

func hidesEffect(node ast.Node) bool {
	switch s := node.(type) {
	case *ast.IfStmt:
		return !prepares(s.Init, s.Cond)
	case *ast.TypeSwitchStmt:
		return !prepares(s.Init, s.Assign)
	case *ast.SwitchStmt:
		return !prepares(s.Init, conditionsOf(s)...)
	}
	return false
}

// conditionsOf returns what a switch tests: its tag, if it has one, and the expressions of its cases.
func conditionsOf(s *ast.SwitchStmt) (conditions []ast.Node) {
	if s.Tag != nil {
		conditions = append(conditions, s.Tag)
	}
	for _, clause := range s.Body.List {
		for _, expr := range clause.(*ast.CaseClause).List {
			conditions = append(conditions, expr)
		}
	}
	return conditions
}

// prepares reports whether an initialiser is absent, is a declaration, or is a plain assignment with a result that
// the conditions mention. The results of one call count together, and separate values each on their own.
func prepares(initialiser ast.Stmt, conditions ...ast.Node) bool {
	assignment, ok := initialiser.(*ast.AssignStmt)
	if !ok {
		return initialiser == nil
	}
	if assignment.Tok != token.ASSIGN {
		return assignment.Tok == token.DEFINE
	}
	mentioned := map[string]bool{}
	for _, condition := range conditions {
		for node := range ast.Preorder(condition) {
			if expr, ok := node.(ast.Expr); ok {
				mentioned[types.ExprString(expr)] = true
			}
		}
	}
	tested := 0
	for _, result := range assignment.Lhs {
		if mentioned[types.ExprString(result)] {
			tested++
		}
	}
	return tested >= len(assignment.Rhs)
}

func TestNoIfOrSwitchHidesAnEffectInItsInitialiser(t *testing.T) {
	places := hiddenEffects(t, os.DirFS("../../.."))
	require.Empty(t, places, "make each of these initialisers a statement of its own")
}

func TestEachHiddenEffectIsFound(t *testing.T) {
	for statement, hides := range map[string]bool{
		"if ok {}":                          false,
		"if x := f(); ok {}":                false,
		"if x, err = f(); err != nil {}":    false,
		"if a.b[i] = f(); a.b[i].c > 0 {}":  false,
		"switch x = f(); x {}":              false,
		"switch x = f(); { case x > 0: }":   false,
		"switch x = f(); x.(type) {}":       false,
		"if x++; x > 0 {}":                  true,
		"if x += 2; x > 0 {}":               true,
		"if f(); ok {}":                     true,
		"if c <- x; ok {}":                  true,
		"if a.b = c; a.d {}":                true,
		"if x, y = 1, 2; x > 0 {}":          true,
		"if ok {} else if x = 1; y {}":      true,
		"switch x = f(); { case ok: g(x) }": true,
		"switch x = f(); y.(type) {}":       true,
		"go func() { if x = 1; ok {} }()":   true,
	} {
		file := &fstest.MapFile{Data: []byte("package p\nfunc _() { " + statement + " }")}
		var want []string
		if hides {
			want = []string{"p/a.go:2"}
		}
		require.Equal(t, want, hiddenEffects(t, fstest.MapFS{"p/a.go": file, "p/a_test.go": file}), statement)
	}
}
