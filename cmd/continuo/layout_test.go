package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointInward(t *testing.T) {
	allowed := map[string][]string{
		"model":   {"model"},
		"configs": {"configs", "model"},
		"ports":   {"ports", "model/music", "model/testkit"},
		"daemon":  {"daemon", "configs", "ports", "model"},
		"bridge":  {"bridge", "daemon", "configs", "ports", "model"},
		"cmd":     {"bridge", "daemon", "configs", "ports", "model"},
	}
	listing, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "continuo/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		top := strings.Split(paths[0], "/")[1]
		for _, path := range paths[1:] {
			ours, found := strings.CutPrefix(path, "continuo/")
			if found && !slices.ContainsFunc(allowed[top], func(prefix string) bool { return strings.HasPrefix(ours, prefix) }) {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if paths[0] == "continuo/daemon/engine" && slices.Contains([]string{"os", "net", "sync", "continuo/ports"}, path) {
				t.Errorf("the engine imports %s", path)
			}
		}
	}
}
