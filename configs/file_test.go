package configs_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"continuo/configs"
)

const sample = `# Friday's set
preset = "Ballad"
amount = 0.25   # gentler
transform = ["darken", "enrich"]
programs = ["default", "ballad"]
model = "mine.safetensors"

[learn]
adventure = "CC 74"  # left knob
panic = "note C2 channel 10"

[presets.ballad]
help = "Slow and rich"
mode = "reharmonize"
amount = 1
`

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAConfigIsRead(t *testing.T) {
	path := write(t, sample)
	f, err := configs.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if s := &f.Settings; s.Mode != configs.Reharmonise || s.Amount != 0.25 || valueOf(t, s, "transform") != "darken+enrich" {
		t.Errorf("settings: %+v", s)
	}
	if len(f.Programs) != 2 || f.Programs[1].Help != "Slow and rich" || f.Model != filepath.Join(filepath.Dir(path), "mine.safetensors") {
		t.Errorf("programs %v, model %s", f.Programs, f.Model)
	}
	want := configs.Binding{Target: configs.Target{Action: configs.Panic}, Control: configs.Control{Note: true, Number: 36, Channel: 10}}
	if len(f.Bindings) != 2 || f.Bindings[1] != want {
		t.Errorf("bindings: %v", f.Bindings)
	}
}

func TestAConfigAsEditorsSaveIt(t *testing.T) {
	want, _ := configs.Parse(sample)
	for name, text := range map[string]string{
		"Windows":  "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"capitals": strings.NewReplacer("amount", "Amount", "[learn]", "[Learn]").Replace(sample),
		"pasted":   strings.Replace(sample, "CC 74", "CC\u00a074", 1),
		"section":  "[settings]\n" + strings.TrimSpace(sample),
	} {
		if got, err := configs.Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestABadConfigNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nmode = reharmonise":                   "line 2: cannot read \"mode = reharmonise\"",
		"mode = “suggest”":                       "straight quotes",
		"# one\n\namont = 1":                     "line 3: there is no setting called \"amont\" (did you mean amount?)",
		"bars = 1\nbars = 2":                     "line 2",
		"adventure = nan":                        "line 1: adventure cannot be",
		"high = 50\nlow = 60\nbars = 2":          "line 2: low cannot be above high",
		"[lern]\npanic = 'cc 3'":                 "line 2: there is no section [lern]",
		"[learn]\n\npanic = 'cc 123'":            "line 3: \"cc 123\" is not a control",
		"[learn]\namount = 'note 3'":             "line 2: amount needs a knob",
		"[learn]\namount = 0.5":                  "settings go above",
		"[presets.a]\nbars = 1\nlow = 'high'":    "line 3: low cannot be",
		"programs = [\n'noir',\n'nior']":         "line 1: there is no preset called \"nior\"",
		"presets = { a = { mode = 'nope' } }":    "line 1: mode cannot be",
		"[[presets]]\nmode = 'suggest'":          "line 1: a section takes single brackets",
		"\xff\xfem\x00o\x00d\x00e\x00=\x001\x00": "save it as UTF-8",
		strings.Repeat("#", 1<<20+1):             "limit of 1 MiB",
	} {
		if _, err := configs.Load(write(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestLearningKeepsTheRestOfTheFile(t *testing.T) {
	knob := &configs.Control{Number: 21, Channel: 2}
	const line = `amount = "cc 21 channel 2"`
	for _, c := range []struct {
		before  string
		control *configs.Control
		after   string
	}{
		{"", knob, "[learn]\n" + line + "\n"},
		{"amount = 1 # mine", knob, "amount = 1 # mine\n\n[learn]\n" + line + "\n"},
		{"[learn] # knobs\n[presets.a]\nbars = 1\n", knob, "[learn] # knobs\n" + line + "\n[presets.a]\nbars = 1\n"},
		{"\uFEFF[learn]\r\npanic = 3 # red\r\n# end\r\n", knob, "\uFEFF[learn]\r\npanic = 3 # red\r\n" + line + "\r\n# end\r\n"},
		{"[learn]\n  Amount='cc 1' # wheel\n", knob, "[learn]\n  Amount=\"cc 21 channel 2\" # wheel\n"},
		{"learn = { amount = 7 }\n", knob, "learn = { " + line + " }\n"},
		{"[learn]\namount = 7\npanic = 3\n", nil, "[learn]\npanic = 3\n"},
		{"[learn]\namount = 7 # why\n", nil, "[learn]\n# why\n"},
	} {
		path := write(t, c.before)
		target, _ := configs.FindTarget("amount")
		err := configs.SaveBinding(path, target, c.control)
		if got, _ := os.ReadFile(path); err != nil || string(got) != c.after {
			t.Errorf("%q became %q, %v; want %q", c.before, got, err, c.after)
		}
	}
}

func TestLearningLeavesAFileThatItCannotEdit(t *testing.T) {
	for _, text := range []string{"mode = ", "learn = { panic = 3 }\n"} {
		path := write(t, text)
		err := configs.SaveBinding(path, configs.Target{Action: configs.Answer}, &configs.Control{Number: 9})
		if got, _ := os.ReadFile(path); err == nil || string(got) != text {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Add("learn.answer = 5\npresets = { a = { bars = 2 } }")
	binding := configs.Binding{Target: configs.Target{Action: configs.Answer}, Control: configs.Control{Number: 9}}
	f.Fuzz(func(t *testing.T, text string) {
		before, err := configs.Parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Error("no line in", err)
			}
			return
		}
		path := write(t, text)
		if configs.SaveBinding(path, binding.Target, &binding.Control) != nil {
			return
		}
		if after, err := configs.Load(path); err != nil || after.Settings != before.Settings || !slices.Contains(after.Bindings, binding) {
			t.Errorf("learning spoilt the file: %v", err)
		}
	})
}
