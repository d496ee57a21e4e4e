package engine

import (
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
	"time"

	"continuo/configs"
	"continuo/model"
	"continuo/model/music"
)

// dice is a network that plays at random, cheaply, and fails when told to.
type dice struct {
	model.Network
	failing *bool
	names   model.Names
}

func (d *dice) NewStream(model.Kind) model.Stream { return d }
func (d *dice) Reset(model.Cue)                   {}
func (d *dice) Imagine(music.Frame, model.Cue)    {}
func (d *dice) Fork(model.Stream)                 {}
func (d *dice) Score(music.Frame) float32         { return 1 }
func (d *dice) Names() *model.Names               { return &d.names }
func (d *dice) Heavy() bool                       { return true }

func (d *dice) Hear(music.Frame, model.Cue) {
	if *d.failing {
		*d.failing = false
		panic("the dice failed")
	}
}

func (d *dice) Sample(draw *model.Draw) music.Frame {
	return music.Strike(music.KeysOf(music.Pitch(55+draw.Random.IntN(12)), music.Pitch(55+draw.Random.IntN(12))))
}

// flaky is an output whose queue is sometimes full.
type flaky struct {
	synth
	full            bool
	notes, faults   int
	unexpectedFault any
}

func (f *flaky) Play(e music.Event, _ Source) bool {
	if !f.full {
		if f.take(e); e.StartsNote() {
			f.notes++
		}
	}
	return !f.full
}

func (f *flaky) Report(r Report) {
	if r.Kind != Faulted {
		return
	}
	if f.faults++; r.Fault != "the dice failed" {
		f.unexpectedFault = r.Fault
	}
}

// monkey does anything at all to an engine, and remembers only its own keys and pedals.
type monkey struct {
	*Engine
	*rand.Rand
	out     *flaky
	minds   [2]*Mind
	failing bool
	time    time.Duration
	keys    []music.Message
}

func (m *monkey) send(message music.Message) { m.Receive(music.Event{At: m.time, Message: message}) }

func (m *monkey) act() {
	m.time += []time.Duration{0, 0, 0, ms, 7 * ms, 40 * ms, 150 * ms}[m.IntN(7)]
	ch := []music.Channel{0, 0, 0, 0, 1, 9}[m.IntN(6)]
	switch roll := m.IntN(1000); {
	case roll < 250 && len(m.keys) < 12:
		p := music.Pitch(55 + m.IntN(12))
		if m.IntN(8) == 0 {
			p = music.Pitch(m.IntN(128))
		}
		m.keys = append(m.keys, music.NoteOn(ch, p, 0))
		m.send(music.NoteOn(ch, p, uint8(1+m.IntN(127))))
	case roll < 520 && len(m.keys) > 0:
		i := m.IntN(len(m.keys))
		m.send(m.keys[i])
		m.keys = append(m.keys[:i], m.keys[i+1:]...)
	case roll < 600:
		m.send(music.Control(ch, []byte{64, 64, 64, 66, 66, 120, 121, 123, 1}[m.IntN(9)], byte(m.IntN(3)*63)))
	case roll < 900:
		m.send(music.Message{Status: music.StatusClock})
	case roll < 930:
		m.send(music.Message{Status: byte(0xA0 + m.IntN(0x60)), Data1: byte(m.IntN(128)), Data2: byte(m.IntN(128))})
	case roll < 970:
		s := m.Settings()
		row, _ := configs.Find(settingNames[m.IntN(len(settingNames))])
		row.Turn(&s, m.Float64())
		m.Configure(m.time, s)
	case roll < 980:
		m.out.full = !m.out.full && m.IntN(3) == 0
	default:
		m.command()
	}
}

var settingNames = append(configs.Names(), "mode", "mode", "mode", "channel", "thru")

func (m *monkey) command() {
	keys := music.KeysOf(music.Pitch(m.IntN(128)), music.Pitch(50+m.IntN(20)), music.Pitch(50+m.IntN(20)))
	commands := []func(time.Duration){m.Answer, m.Answer, m.Panic, m.Forget, m.Reroll, m.Tap, m.Downbeat, m.InputLost, m.OutputBack,
		func(now time.Duration) { m.Hold(now, keys) },
		func(now time.Duration) { m.Hear(now, keys) },
		func(time.Duration) { m.Reharmonise(keys) },
		func(time.Duration) { m.Continue(4).Work() },
		func(time.Duration) { m.failing = true },
		func(time.Duration) { m.time += 3 * time.Second },
		func(now time.Duration) { m.Swap(now, m.minds[m.IntN(2)]) },
		func(now time.Duration) { m.Transport(now, m.IntN(4) > 0, music.Beats(m.IntN(64)), 60+100*m.Float64()) },
	}
	commands[m.IntN(len(commands))](m.time)
}

// letGo releases only what a player would, and waits for the engine to finish by itself.
func (m *monkey) letGo() {
	m.out.full = false
	for _, off := range m.keys {
		m.send(off)
	}
	m.keys = m.keys[:0]
	m.Hold(m.time, music.Keys{})
	for ch := range music.Channel(music.Channels) {
		m.send(music.Control(ch, music.ControlSustain, 0))
		m.send(music.Control(ch, music.ControlSostenuto, 0))
	}
	for limit := m.time + 6*time.Hour; m.Busy() && m.time < limit; m.Advance(m.time) {
		m.time += time.Second
	}
}

func TestEveryNoteEndsAfterAMillionRandomEvents(t *testing.T) {
	events := 1_000_000
	if testing.Short() {
		events /= 25
	}
	m := &monkey{Rand: rand.New(rand.NewPCG(1, 2)), out: &flaky{}}
	real, geometry := builtIn()
	for i := range m.minds {
		network := &dice{Network: real.Network, failing: &m.failing}
		for symbol := range network.names {
			network.names[symbol] = m.Float32() / 96
		}
		m.minds[i] = NewMindIn(network, geometry)
	}
	m.Engine = New(m.minds[0], configs.Defaults(), m.out)
	m.Quiet = true
	for i := 1; i <= events; i++ {
		if m.act(); i%2000 != 0 {
			continue
		}
		if m.letGo(); !m.out.silent() || m.out.late || m.out.unexpectedFault != nil {
			t.Fatalf("after %d events: silent %v, out of order %v, fault %v, %+v", i, m.out.silent(), m.out.late, m.out.unexpectedFault, m.Status())
		}
	}
	if m.out.notes < events/20 || m.out.faults == 0 {
		t.Errorf("only %d notes and %d faults", m.out.notes, m.out.faults)
	}
}

// rehearse plays a phrase, a pause and some questions in the next mode, without allocating.
func rehearse(e *Engine, now *time.Duration, round int) {
	s := e.Settings()
	s.Mode = configs.Mode(round % 4)
	e.Configure(*now, s)
	for i := range 8 {
		e.Hold(*now, music.KeysOf(progression[(i+round)%4]...).Up(round%5))
		e.Receive(music.Event{At: *now + beat, Message: music.NoteOn(0, music.Pitch(76+i), 80)})
		*now += 2 * beat
		e.Receive(music.Event{At: *now, Message: music.NoteOff(0, music.Pitch(76+i))})
	}
	e.Hold(*now, music.Keys{})
	var predictions [3]Prediction
	e.Predict(predictions[:])
	e.Reharmonise(music.KeysOf(60, 64, 67))
	e.Continue(4).Work()
	*now += 6 * bar
	e.Advance(*now)
	e.Status()
}

func TestLivePlayDoesNotAllocate(t *testing.T) {
	out := &flaky{}
	e := New(newMind(), configs.Defaults(), out)
	var now time.Duration
	round := 0
	if allocations := testing.AllocsPerRun(1, func() {
		for range 4 {
			rehearse(e, &now, round)
			round++
		}
	}); allocations > 0 || out.notes == 0 || out.faults > 0 {
		t.Errorf("%v allocations, %d notes, %d faults", allocations, out.notes, out.faults)
	}
}

func TestSoakForTwentyFourVirtualHours(t *testing.T) {
	if os.Getenv("CONTINUO_SOAK") == "" {
		t.Skip("set CONTINUO_SOAK to run the soak")
	}
	out := &flaky{}
	e := New(newMind(), configs.Defaults(), out)
	var first, last runtime.MemStats
	runtime.ReadMemStats(&first)
	for now, round := time.Duration(0), 0; now < 24*time.Hour; round++ {
		if rehearse(e, &now, round); round%4 == 3 && (!out.silent() || out.faults > 0) {
			t.Fatalf("at %v: silent %v, %d faults", now, out.silent(), out.faults)
		}
	}
	runtime.ReadMemStats(&last)
	if grown := last.TotalAlloc - first.TotalAlloc; grown > 1<<16 {
		t.Errorf("%d bytes were allocated", grown)
	}
	t.Logf("%d notes, %d bytes allocated", out.notes, last.TotalAlloc-first.TotalAlloc)
}
