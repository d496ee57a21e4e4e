// Package doctor says why Continuo is silent, and what to do about it.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"continuo/configs"
	"continuo/daemon/live"
	"continuo/daemon/terminal"
	"continuo/model/saved"
	"continuo/ports"
)

// Patient is the set-up to examine.
type Patient struct {
	Config, Model string
	// Address is where Ask looks for a running daemon.
	Address string
	Ask     func() ([]live.Fact, error)
	List    func() (ports.Listing, error)
}

// Report is what was found.
type Report struct {
	Running  bool        `json:"running"`
	Facts    []live.Fact `json:"facts"`
	Problems []string    `json:"problems"`
}

// Examine asks the running daemon. If there is none, it checks what one would need in order to start.
func Examine(p Patient) Report {
	r := Report{Problems: []string{}}
	facts, err := p.Ask()
	if r.Running = err == nil; !r.Running {
		r.add("daemon", "none answers on %s", p.Address)
		r.add(live.Problem, "Continuo is not running: start it with 'continuo', or give doctor the same --osc as the daemon")
		r.checkModel(cmp.Or(p.Model, r.checkConfig(p.Config)))
		r.checkMIDI(p.List())
		return r
	}
	r.add("daemon", "running on %s", p.Address)
	for _, fact := range facts {
		r.add(fact.Name, "%s", fact.Text)
	}
	return r
}

func (r *Report) add(name, format string, values ...any) {
	if text := fmt.Sprintf(format, values...); name == live.Problem {
		r.Problems = append(r.Problems, text)
	} else {
		r.Facts = append(r.Facts, live.Fact{Name: name, Text: text})
	}
}

func (r *Report) checkConfig(path string) (model string) {
	config, err := configs.Load(path)
	if err != nil {
		r.add(live.Problem, "the config cannot be used: %v", err)
		return ""
	}
	if _, err := os.Stat(path); err != nil {
		r.add("config", "none yet; it would be %s", path)
	} else {
		r.add("config", "%s, in %s mode", path, config.Settings.Mode)
	}
	return config.Model
}

func (r *Report) checkModel(path string) {
	if _, err := saved.Open(path); err != nil {
		r.add(live.Problem, "the model cannot be used: %v", err)
		return
	}
	r.add("model", "%s", cmp.Or(path, "built in"))
}

func (r *Report) checkMIDI(listing ports.Listing, err error) {
	switch {
	case err != nil:
		r.add(live.Problem, "MIDI cannot be used: %v", err)
	case listing.Why != "":
		r.add("midi", "none, so only OSC and the page will work: %s", listing.Why)
	default:
		r.add("midi", "%s; inputs: %d, outputs: %d; 'continuo ports' lists them", listing.System, len(listing.Inputs), len(listing.Outputs))
	}
}

func (r Report) String() string {
	var text strings.Builder
	for _, fact := range r.Facts {
		fmt.Fprintf(&text, "%-8s %s\n", terminal.Plain(fact.Name), terminal.Plain(fact.Text))
	}
	if len(r.Problems) == 0 {
		return text.String() + "\nNothing to fix.\n"
	}
	text.WriteString("\nTo fix:\n")
	for _, problem := range r.Problems {
		text.WriteString("- " + terminal.Plain(problem) + "\n")
	}
	return text.String()
}
