// Package manual checks pages under docs/ against the tables that they describe.
package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"continuo/model/testkit"
)

// Page is one file under docs/.
type Page struct {
	t          testing.TB
	path, text string
}

// Open reads a page.
func Open(t testing.TB, name string) *Page {
	t.Helper()
	path := filepath.Join(testkit.Root(), "docs", name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return &Page{t, path, strings.ReplaceAll(string(text), "\r\n", "\n")}
}

// Expect checks the text between <!-- name --> and <!-- end -->, or rewrites it if CONTINUO_UPDATE_DOCS is set.
func (p *Page) Expect(name, want string) {
	p.t.Helper()
	opening, closing := "<!-- "+name+" -->", "<!-- end -->"
	before, rest, _ := strings.Cut(p.text, opening)
	got, after, found := strings.Cut(rest, closing)
	switch want = "\n\n" + strings.TrimSpace(want) + "\n\n"; {
	case !found:
		p.t.Fatalf("%s has no %s ... %s", p.path, opening, closing)
	case got == want:
	case os.Getenv("CONTINUO_UPDATE_DOCS") == "":
		p.t.Errorf("%s is out of date under %s: run this test with CONTINUO_UPDATE_DOCS=1", p.path, opening)
	default:
		p.text = before + opening + want + closing + after
		if err := os.WriteFile(p.path, []byte(p.text), 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
}

// Examples returns the page's code blocks in a language. There must be one at least.
func (p *Page) Examples(language string) (blocks []string) {
	p.t.Helper()
	for _, rest := range strings.Split(p.text, "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	if blocks == nil {
		p.t.Fatalf("%s has no %s examples", p.path, language)
	}
	return blocks
}
