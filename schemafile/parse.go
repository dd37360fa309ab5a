package schemafile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"text/scanner"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/wire"
)

const conflictMarker = `(?m)^(<{7}|={7}|>{7})`

func parse(text []byte) (handshake.Info, error) {
	switch {
	case len(text) > maxSize:
		return handshake.Info{}, fmt.Errorf("it is over the limit of %d bytes", maxSize)
	case bytes.IndexByte(text, 0) >= 0:
		return handshake.Info{}, errors.New("it is binary, or is UTF-16 with no byte order mark")
	case regexp.MustCompile(conflictMarker).Match(text):
		return handshake.Info{}, errors.New("it has a merge conflict: write it again from the game")
	}
	p := newParser(text)
	p.header()
	items := p.items()
	if p.err != nil {
		return handshake.Info{}, p.err
	}
	// The binary form has the limits, and refuses a name that is there twice.
	data, err := manifest.New(items).MarshalWithHints()
	if err != nil {
		return handshake.Info{}, err
	}
	m, err := manifest.Unmarshal(data)
	if err != nil {
		return handshake.Info{}, fmt.Errorf("an entry or a property is there twice: %w", err)
	}
	return handshake.Info(m), nil
}

// parser reads tokens. After its first error it finds only the end of the file.
type parser struct {
	scanner scanner.Scanner
	token   rune
	err     error
}

func newParser(text []byte) *parser {
	p := new(parser)
	p.scanner.Init(bytes.NewReader(text))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	p.scanner.IsIdentRune = func(r rune, _ int) bool { return isBare(r) }
	p.scanner.Error = func(_ *scanner.Scanner, message string) { p.fail(message) }
	p.next()
	return p
}

func (p *parser) next() {
	p.token = p.scanner.Scan()
	if p.err != nil {
		p.token = scanner.EOF
	}
}

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %s", p.scanner.Pos().Line, message)
	}
	p.token = scanner.EOF
}

func (p *parser) unexpected(want string) {
	if p.token == scanner.EOF {
		p.fail("it is cut short, where " + want + " should be")
	} else {
		p.fail("found " + manifest.Quote(p.scanner.TokenText()) + " where " + want + " should be")
	}
}

// accept takes the next token if it is this punctuation or bare word.
func (p *parser) accept(text string) bool {
	found := p.token != scanner.EOF && p.scanner.TokenText() == text
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) word() string {
	text := p.scanner.TokenText()
	if unquoted, err := strconv.Unquote(text); p.token == scanner.String && err == nil {
		text = unquoted
	} else if p.token != scanner.Ident {
		p.unexpected("a name")
	}
	p.next()
	return text
}

func (p *parser) header() {
	if !p.accept("facet") || !p.accept("schema") {
		p.fail(`it does not start with "facet schema"`)
	}
	p.version("format", format)
	p.expect("protocol")
	p.version("protocol", wire.Protocol)
}

func (p *parser) version(what string, known int) {
	if !p.accept(strconv.Itoa(known)) {
		p.fail(fmt.Sprintf("its %s is %s, and this version of Facet reads only %d", what, manifest.Quote(p.scanner.TokenText()), known))
	}
}

func (p *parser) items() (items []manifest.Item) {
	for p.err == nil && !p.accept("end") {
		item := manifest.Item{Kind: p.word(), Name: p.word()}
		p.expect("{")
		for p.err == nil && !p.accept("}") {
			if !p.accept("@") {
				item.Properties = append(item.Properties, p.term(manifest.MaxDepth))
			} else if hint := p.term(manifest.MaxDepth); !item.Hints.Take(hint) {
				p.fail("this version of Facet has no hint " + manifest.Quote(hint.Name))
			}
		}
		items = append(items, item)
	}
	if p.token != scanner.EOF {
		p.unexpected("the end of the file")
	}
	return items
}

func (p *parser) term(depth int) description.Term {
	if depth == 0 {
		p.fail("a description is nested too deep")
	}
	t := description.New(p.word())
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			t.Args = append(t.Args, p.term(depth-1))
		}
		p.expect(")")
	}
	return t
}
