package modelfile

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func sample(t testing.TB, value float32) (*File, []byte) {
	file := &File{"toy", map[string]string{"note": "B♭"}, map[string]Tensor{"w": {[]int{2, 2}, []float32{1, -2, 3, value}}}}
	data, err := file.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file, data
}

func TestRoundTrip(t *testing.T) {
	want, _ := sample(t, 0.5)
	path := filepath.Join(t.TempDir(), "toy.safetensors")
	if err := want.Write(path); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	_, good := sample(t, 1)
	_, infinite := sample(t, float32(math.Inf(1)))
	for fault, data := range map[string][]byte{
		"not a safetensors":    []byte("MThd and so on"),
		"damaged":              good[:len(good)-3],
		"not finite":           infinite,
		"newer Continuo":       bytes.Replace(good, []byte(`format":"1"`), []byte(`format":"7"`), 1),
		"not a Continuo model": bytes.Replace(good, []byte("continuo.arch"), []byte("somebody.arch"), 1),
	} {
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("want %q, got %v", fault, err)
		}
	}
}

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "1 GiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	_, data := sample(f, 1)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Decode(data)
		if err != nil {
			return
		}
		for name, tensor := range file.Tensors {
			size := 1
			for _, n := range tensor.Shape {
				size *= n
			}
			if size != len(tensor.Data) {
				t.Errorf("%q: shape %v holds %d numbers", name, tensor.Shape, len(tensor.Data))
			}
		}
	})
}
