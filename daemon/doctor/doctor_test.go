package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"continuo/daemon/live"
	"continuo/ports"
)

func TestWithNoDaemonTheSetupIsChecked(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config.toml")
	for text, want := range map[string]string{"\nbars = 99": "line 2", "model = 'gone.safetensors'": "gone.safetensors"} {
		if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r := Examine(Patient{
			Config: config,
			Ask:    func() ([]live.Fact, error) { return nil, errors.New("no answer") },
			List:   func() (ports.Listing, error) { return ports.Listing{Why: "no sequencer"}, nil },
		})
		if r.Running || len(r.Problems) != 2 || !strings.Contains(r.Problems[1], want) || !strings.Contains(r.String(), "no sequencer") {
			t.Errorf("want %q in:\n%s", want, r)
		}
	}
}

func TestADaemonsWordsStayText(t *testing.T) {
	r := Examine(Patient{Ask: func() ([]live.Fact, error) {
		return []live.Fact{{Name: "midi", Text: "\x1b[2J100%"}, {Name: live.Problem, Text: "unplugged"}}, nil
	}})
	if text := r.String(); !r.Running || !strings.Contains(text, "?[2J100%\n") || !strings.HasSuffix(text, "To fix:\n- unplugged\n") {
		t.Errorf("%q", text)
	}
}
