package codec

import (
	"fmt"
	"strconv"
	"strings"
)

// maxPath is the most bytes of a path that an error shows. A cycle makes a long one.
const maxPath = 120

// pathError says where in a value or a type a fault lies.
type pathError struct {
	path string // such as .Items[3].Name
	err  error
}

func (e *pathError) Error() string {
	if name, ok := strings.CutPrefix(e.path, "."); ok {
		return "field " + name + ": " + e.err.Error()
	}
	return "element " + e.path + ": " + e.err.Error()
}

func (e *pathError) Unwrap() error { return e.err }

// within returns err with one more step at the front of its path.
func within(step string, err error) error {
	if inner, ok := err.(*pathError); ok { //nolint:errorlint // a wrapped path belongs to another value
		step += inner.path
		err = inner.err
	}
	if len(step) > maxPath {
		step = strings.ToValidUTF8(step[:maxPath], "") + "..."
	}
	return &pathError{step, err}
}

func inField(name string, err error) error { return within("."+name, err) }

func inElement(i int, err error) error { return within("["+strconv.Itoa(i)+"]", err) }

// catch, when deferred, turns a panic in the game's code into an error.
func catch(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}
