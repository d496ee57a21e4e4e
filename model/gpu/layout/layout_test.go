package layout

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheKernelsKnowTodaysNetworks(t *testing.T) {
	saved, err := os.ReadFile("../kernels/layout.h")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(saved), "\r\n", "\n"), Header()); diff != "" {
		t.Errorf("run go generate ./model/gpu, then .ci/gpu:\n%s", diff)
	}
}
