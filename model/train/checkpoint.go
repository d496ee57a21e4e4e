package train

import (
	"encoding/json"
	"fmt"
	"time"

	"continuo/model/modelfile"
)

const checkpointArch = "checkpoint"

func (t *Trainer) state() map[string][]float32 {
	return map[string][]float32{"weights": t.network.Weights().Data, "best": t.best, "mean": t.optimiser.Mean, "square": t.optimiser.Square, "average": t.average}
}

// checkpointInterval keeps the cost of saving that many weights to a small share of the run.
func checkpointInterval(weights int) time.Duration {
	return 30 * time.Second * time.Duration(1+weights/2_000_000)
}

// fingerprint tells one run from another.
func (t *Trainer) fingerprint() string { return fmt.Sprintf("%+v on %d steps", t.recipe, t.data.Steps) }

func (t *Trainer) save(path string) error {
	progress, err := json.Marshal(t.Progress)
	if err != nil {
		return err
	}
	file := modelfile.File{
		Arch: checkpointArch, Tensors: map[string]modelfile.Tensor{},
		Meta: map[string]string{"run": t.fingerprint(), "progress": string(progress)},
	}
	for name, data := range t.state() {
		file.Tensors[name] = modelfile.Vector(data)
	}
	return file.Write(path)
}

// Resume goes on from a checkpoint of the same run. Examples that were part-way through are drawn again.
func (t *Trainer) Resume(path string) error {
	file, err := modelfile.Read(path)
	if err != nil {
		return err
	}
	if file.Arch != checkpointArch || file.Meta["run"] != t.fingerprint() {
		return fmt.Errorf("%s is not a checkpoint of this run: the music or the options differ", path)
	}
	for name, data := range t.state() {
		stored, err := file.Tensor(name, len(data))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		copy(data, stored)
	}
	if err := json.Unmarshal([]byte(file.Meta["progress"]), &t.Progress); err != nil || t.Step < 0 {
		return fmt.Errorf("%s: the checkpoint's progress is damaged", path)
	}
	t.optimiser.Steps = t.Step
	return nil
}
