//go:build gpu

package gpu

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"continuo/configs"
	"continuo/daemon/bench"
	"continuo/daemon/demo"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/model"
	"continuo/model/compose"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/model/thesis"
	"continuo/ports/midifile"
)

// Each call to the driver fails in turn, from the first of Open to the last of a fan.
func TestAnyFailureIsNoticedAndLeavesTheCPUItsContext(t *testing.T) {
	m, frames := builtIn(), someMusic(t, 100)
	small := randomThesis(thesis.Shape{Width: 24, Simple: true}, frames)
	for name, c := range map[string]struct {
		cpu   model.Network
		place func(*Device) model.Network
		limit float64
	}{
		"lanes":  {m.Network, func(d *Device) model.Network { return d.newLanes(m.Network.(*lanes.Network)) }, tolerance},
		"thesis": {small, func(d *Device) model.Network { return d.newThesis(small) }, 0.02}, // the CPU rounds to 8 bits
	} {
		t.Run(name, func(t *testing.T) {
			play := func(n model.Network) float64 {
				s, fork := n.NewStream(model.Frames), n.NewStream(model.Frames)
				for step, frame := range frames[20:23] {
					s.Hear(frame, cueAt(step))
				}
				fork.Fork(s)
				fork.Imagine(frames[23], model.Cue{})
				fork.Sample(&model.Draw{Random: diceFrom(0), Temperature: 1, Allowed: music.Piano})
				return float64(fork.Score(frames[24]) + n.NewEmbedder().Embed(frames[24].Sounding)[0])
			}
			want := play(c.cpu)
			for calls := 0; ; calls += sized(1, 17) {
				failAfter(t, calls, false)
				d, _ := Open()
				if got := play(c.place(d)); !(math.Abs(got-want) < c.limit*want) {
					t.Fatalf("after %v: score %g, not %g", d.Err(), got, want)
				}
				if d.Err() == nil {
					t.Logf("%d calls", calls)
					return
				}
				if <-d.Failed(); !strings.Contains(d.Err().Error(), "LAUNCH_FAILED") && !strings.Contains(d.Err().Error(), "LaunchFailed") {
					t.Fatalf("the error does not give the cause: %v", d.Err())
				}
			}
		})
	}
}

// answer plays the demo phrase to the engine, and returns how many notes it answered with. None may hang.
func answer(t *testing.T, mind *engine.Mind) (started int) {
	settings := configs.Defaults()
	settings.Thru, settings.Bars = configs.ThruOff, 2
	performance := must(render.Perform(midifile.FromPiece(&music.Piece{Notes: demo.Phrase()}, demo.Tempo), mind, settings))
	var sounding [music.Channels]music.Keys
	for _, e := range performance.Played {
		if e.StartsNote() {
			started, sounding[e.Channel()] = started+1, sounding[e.Channel()].With(e.Pitch())
		} else if e.EndsNote() {
			sounding[e.Channel()] = sounding[e.Channel()].Without(e.Pitch())
		}
	}
	if sounding != [music.Channels]music.Keys{} {
		t.Errorf("notes hang: %v", sounding)
	}
	for _, r := range performance.Reports {
		if r.Kind == engine.Faulted {
			t.Errorf("the engine faulted: %v", r.Fault)
		}
	}
	return started
}

func TestPlayGoesOnWhenTheDeviceFailsOrHangs(t *testing.T) {
	m := builtIn()
	geometry := space.New(m.Network, m.Vocabulary[:20])
	want := answer(t, engine.NewMindIn(m.Network, geometry))
	// A call to the device is five to the driver.
	for name, c := range map[string]struct {
		steps, hang bool
		calls       int
	}{
		"while listening":      {true, false, 50},
		"hung, listening":      {true, true, 52},
		"in the first fan":     {false, false, 3},
		"hung, in a later fan": {false, true, 7},
		"never":                {!testing.Short(), false, -1},
	} {
		t.Run(name, func(t *testing.T) {
			d := must(Open())
			if d.Patience = time.Minute; c.hang {
				d.Patience = time.Second
			}
			n := d.newLanes(m.Network.(*lanes.Network))
			n.steps, n.breadth = c.steps, 4
			mind := engine.NewMindIn(n, geometry)
			if c.calls >= 0 {
				failAfter(t, c.calls, c.hang)
			}
			if got := answer(t, mind); want == 0 || got < want/2 || got > 2*want {
				t.Errorf("%d notes, against %d from the CPU alone", got, want)
			}
			if err := d.Err(); (err != nil) != (c.calls >= 0) || c.hang && !strings.Contains(err.Error(), "no answer") {
				t.Errorf("the device's error is %v", err)
			}
		})
	}
}

func TestTheContestRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs no kernel that other tests do not")
	}
	d, m := open(t), builtIn()
	m.Vocabulary = m.Vocabulary[:1]
	heats := must(bench.Contest{ThesisWidth: thesis.MinWidth, Paths: 1, Chords: 4}.Run(m, 0, func(n saved.Network) (saved.Network, error) { return d.Place(n, true) }))
	if len(heats) != 10 || slices.ContainsFunc(heats, func(h bench.Heat) bool { return h.CPU.P50 <= 0 || h.GPU.P50 <= 0 }) {
		t.Errorf("\n%v", heats)
	}
}

func TestStepsAndFansDoNotAllocate(t *testing.T) {
	d, m, frames := open(t), builtIn(), someMusic(t, 100)
	placed := d.newLanes(m.Network.(*lanes.Network))
	for _, n := range []model.Network{placed, d.newThesis(randomThesis(thesis.Shape{Width: 24, Simple: true}, frames))} {
		s, fork, finder := n.NewStream(model.Frames), n.NewStream(model.Frames), space.New(n, m.Vocabulary[:1]).NewFinder()
		draw, point := &model.Draw{Random: diceFrom(0), Temperature: 1, Allowed: music.Piano}, new(model.Point)
		if allocations := testing.AllocsPerRun(3, func() {
			s.Hear(s.Sample(draw), model.Cue{})
			fork.Fork(s)
			fork.Score(frames[0])
			*point = finder.Embed(frames[30].Sounding)
			finder.Search(point)
		}); allocations > 0 {
			t.Errorf("a step of %T makes %g allocations", n, allocations)
		}
	}
	placed.breadth = 2
	composer, s := compose.New(placed), placed.NewStream(model.Frames)
	composer.Futures = 1
	composer.Begin(s, &compose.Prompt{}, music.Key{}, 0, 0)
	if allocations := testing.AllocsPerRun(3, func() {
		composer.Plan(compose.Bar{Taste: compose.Taste{Limits: configs.Defaults().Limits}, Steps: 3, Settle: 3})
		for done := false; !done; {
			_, done = composer.Work()
		}
	}); allocations > 0 {
		t.Errorf("a bar makes %g allocations", allocations)
	}
}

func TestGoroutinesShareADeviceAndItsMemoryIsFreed(t *testing.T) {
	var allocations func() int
	if !standIn("standinAllocations", &allocations) {
		allocations = func() int { return 0 }
	}
	settle := func() int {
		for last := -1; ; time.Sleep(50 * time.Millisecond) {
			runtime.GC()
			now := allocations()
			if now == last {
				return now
			}
			last = now
		}
	}
	d, frames, cpu, before := open(t), someMusic(t, 8), builtIn().Network.(*lanes.Network), settle()
	score := func(n model.Network) float64 {
		s := n.NewStream(model.Frames)
		for _, frame := range frames {
			s.Hear(frame, model.Cue{})
			runtime.Gosched()
		}
		return float64(s.Score(frames[0]))
	}
	func() {
		placed := d.newLanes(cpu)
		var players sync.WaitGroup
		for range 4 {
			players.Go(func() {
				if got, want := score(placed), score(cpu); !(math.Abs(got-want) < tolerance*want) {
					t.Errorf("score %g, not %g", got, want)
				}
			})
		}
		players.Wait()
	}()
	for began := time.Now(); allocations() > before; runtime.GC() {
		if time.Sleep(10 * time.Millisecond); time.Since(began) > 10*time.Second {
			t.Fatalf("%d allocations are left", allocations()-before)
		}
	}
}

// sluggish is a network whose steps take far longer than any other's.
type sluggish struct{ model.Network }

type sluggishStream struct{ model.Stream }

func (n sluggish) NewStream(kind model.Kind) model.Stream {
	return sluggishStream{n.Network.NewStream(kind)}
}

func (sluggishStream) Hear(music.Frame, model.Cue) { time.Sleep(100 * time.Millisecond) }

func TestAutoChoosesTheFaster(t *testing.T) {
	d, cpu := open(t), builtIn().Network
	if !faster(d.newLanes(cpu.(*lanes.Network)), sluggish{cpu}) && !testing.Short() {
		t.Error("the device lost to a tenth of a second")
	}
	if n := must(d.Place(cpu, false)).(*lanesNetwork); onStandIn() && (n.steps || n.breadth > 0) {
		t.Errorf("auto gave the slow stand-in steps (%v) or fans (%d)", n.steps, n.breadth)
	} else {
		t.Logf("auto on %s: steps %v, %d paths a bar", d.Name, n.steps, n.breadth)
	}
	if _, err := d.Place(fixedPoints{Network: cpu}, true); err == nil {
		t.Error("a network with no kernels was placed")
	}
}
