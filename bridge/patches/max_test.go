package patches

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"continuo/bridge/osc"
	"continuo/daemon/clock"
	"continuo/daemon/live"
)

// Max does not run on Linux, so these tests act the part of the few objects
// that the patches use, as Max's reference describes them.

type atoms = []any

type box struct {
	ID, Maxclass, Text    string
	Numinlets, Numoutlets int

	words atoms
	held  atoms    // the last value at each inlet
	inner *patcher // of an abstraction
}

type patcher struct {
	Boxes []struct{ Box *box }
	Lines []struct {
		Patchline struct{ Source, Destination [2]any }
	}
	max   *pretendMax
	outer func(outlet int, a atoms)
}

type pretendMax struct {
	t       *testing.T
	conn    *net.UDPConn
	port    uint16
	session *live.Session
	all     []*patcher
	results []string // what has reached the boxes that show, print or play
}

func atomsOf(text string) (a atoms) {
	for _, word := range strings.Fields(text) {
		if n, err := strconv.Atoi(word); err == nil {
			a = append(a, int32(n))
		} else if x, err := strconv.ParseFloat(word, 32); err == nil {
			a = append(a, float32(x))
		} else {
			a = append(a, word)
		}
	}
	return a
}

func openInMax(t *testing.T, name string) *patcher {
	m := &pretendMax{t: t, conn: socket(t)}
	m.session, m.port = daemon(t, m.conn.LocalAddr().String())
	p := m.load(name)
	for _, b := range p.find("loadbang") {
		p.emit(b, 0, atoms{"bang"})
	}
	return p
}

func (m *pretendMax) load(name string) *patcher {
	all, err := files()
	check(m.t, err)
	data := all[name]
	if name == device {
		if string(data[:12]) != "ampf\x04\x00\x00\x00mmmm" || string(data[24:28]) != "ptch" || int(binary.LittleEndian.Uint32(data[28:])) != len(data)-32 {
			m.t.Fatalf("the device starts %q", data[:32])
		}
		data = data[32 : len(data)-1]
	}
	var file struct{ Patcher *patcher }
	check(m.t, json.Unmarshal(data, &file))
	p := file.Patcher
	p.max, m.all = m, append(m.all, p)
	for _, each := range p.Boxes {
		b := each.Box
		if b.words = atomsOf(b.Text); b.Maxclass != "newobj" {
			b.words = append(atoms{b.Maxclass}, b.words...)
		}
		if b.held = make(atoms, b.Numinlets); p.byID(b.ID) != b {
			m.t.Errorf("%s has two boxes called %s", name, b.ID)
		}
		if b.Text == "continuo" {
			b.inner = m.load("max/continuo.maxpat")
			b.inner.outer = func(outlet int, a atoms) { p.emit(b, outlet, a) }
			if len(b.inner.find("inlet")) != b.Numinlets || len(b.inner.find("outlet")) != b.Numoutlets {
				m.t.Errorf("%s is wrong about the abstraction's inlets or outlets", name)
			}
		}
	}
	for _, line := range p.Lines {
		from, to := line.Patchline.Source, line.Patchline.Destination
		if a, b := p.byID(from[0]), p.byID(to[0]); a == nil || b == nil || int(from[1].(float64)) >= a.Numoutlets || int(to[1].(float64)) >= b.Numinlets {
			m.t.Fatalf("%s has a cord from %v to %v, which do not both exist", name, from, to)
		}
	}
	return p
}

func (p *patcher) byID(id any) *box {
	for _, each := range p.Boxes {
		if each.Box.ID == id {
			return each.Box
		}
	}
	return nil
}

func (p *patcher) find(class string) (found []*box) {
	for _, each := range p.Boxes {
		if each.Box.words[0] == class {
			found = append(found, each.Box)
		}
	}
	return found
}

func (p *patcher) emit(from *box, outlet int, a atoms) {
	for _, line := range p.Lines {
		if to := line.Patchline.Destination; line.Patchline.Source == [2]any{from.ID, float64(outlet)} {
			p.deliver(p.byID(to[0]), int(to[1].(float64)), a)
		}
	}
}

// spread sends an atom from each outlet, right to left.
func (p *patcher) spread(from *box, a atoms) {
	for outlet, atom := range slices.Backward(a[:min(len(a), from.Numoutlets)]) {
		p.emit(from, outlet, atoms{atom})
	}
}

func (p *patcher) deliver(b *box, inlet int, a atoms) {
	m, class, args := p.max, b.words[0], b.words[1:]
	if b.inner != nil {
		b.inner.emit(b.inner.find("inlet")[inlet], 0, a)
		return
	}
	if b.held[inlet] = a[0]; inlet > 0 {
		return
	}
	switch class {
	case "message":
		if a[0] == "set" {
			m.results = append(m.results, fmt.Sprint("shows ", a[1:]))
			return
		}
		out := slices.Clone(args)
		for i, atom := range out {
			if n, ok := strings.CutPrefix(fmt.Sprint(atom), "$"); ok {
				out[i] = a[n[0]-'1']
			}
		}
		p.emit(b, 0, out)
	case "outlet":
		p.outer(slices.Index(p.find("outlet"), b), a)
	case "prepend":
		p.emit(b, 0, slices.Concat(args, a))
	case "route":
		if i := slices.Index(args, a[0]); i >= 0 {
			p.emit(b, i, a[1:])
		} else {
			p.emit(b, len(args), a)
		}
	case "pack":
		p.emit(b, 0, b.held)
	case "unpack":
		p.spread(b, a)
	case "zl":
		p.emit(b, 0, a[:args[1].(int32)])
	case "/":
		p.emit(b, 0, atoms{a[0].(float32) / args[0].(float32)})
	case "metro", "iter":
		p.emit(b, 0, a)
	case "transport":
		p.spread(b, atomsOf("3 1 0. 480. 93.5 4 1 3840."))
	case "midiformat":
		p.emit(b, 0, append(atoms{144}, a...))
	case "noteout":
		m.results = append(m.results, fmt.Sprint(class, " ", b.held))
	case "midiout", "print":
		m.results = append(m.results, fmt.Sprint(class, " ", a))
	case "udpsend":
		if b.Text != "udpsend 127.0.0.1 9440" {
			m.t.Errorf("%s is not the daemon's address", b.Text)
		}
		_, err := m.conn.WriteToUDP(osc.Encode(a[0].(string), a[1:]...), &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(m.port)})
		check(m.t, err)
	default:
		m.t.Fatalf("no part is written for %s", class)
	}
}

// await feeds the daemon's messages to udpreceive until a result starts so.
func (m *pretendMax) await(result string) {
	m.t.Helper()
	check(m.t, m.conn.SetReadDeadline(time.Now().Add(patience)))
	for packet := make([]byte, 2048); !slices.ContainsFunc(m.results, func(r string) bool { return strings.HasPrefix(r, result) }); {
		n, err := m.conn.Read(packet)
		if err != nil {
			m.t.Fatalf("no %q among %q: %v", result, m.results, err)
		}
		message, err := osc.Decode(packet[:n])
		if check(m.t, err); message.Address == "/continuo/error" {
			m.t.Fatal("the daemon refused a message: ", message.Args)
		}
		for _, p := range m.all {
			for _, b := range p.find("udpreceive") {
				if b.Text == "udpreceive 9442" {
					p.emit(b, 0, append(atoms{message.Address}, message.Args...))
				}
			}
		}
	}
}

// clickAll clicks every message box that is meant for it, and waits until the daemon has taken them all.
func (p *patcher) clickAll() {
	for _, b := range p.find("message") {
		if b.Text != "" && !strings.Contains(b.Text, "$") {
			p.deliver(b, 0, atoms{"bang"})
		}
	}
	last := p.max.all[len(p.max.all)-1]
	for _, text := range []string{"/continuo/set/mode suggest", "/continuo/note 30 31"} {
		last.deliver(last.find("udpsend")[0], 0, atomsOf(text))
	}
}

func TestMaxHelpPatchReplayed(t *testing.T) {
	p := openInMax(t, "max/continuo.maxhelp")
	for _, note := range []string{"57 90 2", "60 90 2", "64 90 2"} {
		p.spread(p.find("notein")[0], atomsOf(note))
	}
	p.max.await("noteout [57 90 2]")
	p.max.await("shows [Am 57 60 64]")
	p.max.await("shows [0.")
	p.clickAll()
	p.max.await("print [doing")
	p.max.await("noteout [30 31 1]")
}

func TestLiveDeviceReplayed(t *testing.T) {
	p := openInMax(t, device)
	status, err := p.max.session.Status()
	for start := time.Now(); err == nil && status.Clock.Source != clock.Host && time.Since(start) < patience; {
		status, err = p.max.session.Status()
	}
	if check(t, err); status.Clock.Tempo != 93.5 || status.Bar != 3 {
		t.Errorf("the clock is %+v in bar %d, not Live's 93.5 in bar 3", status.Clock, status.Bar)
	}
	parser := p.find("midiparse")[0]
	for _, note := range []string{"57 90", "60 90", "64 90"} {
		p.emit(parser, 0, atomsOf(note))
	}
	p.emit(parser, 2, atomsOf("64 100"))
	p.max.await("shows [Am]")
	p.emit(parser, 0, atomsOf("57 0"))
	for _, result := range []string{"midiout [144 57 90]", "midiout [176 64 100]", "midiout [144 57 0]"} {
		p.max.await(result)
	}
	p.clickAll()
	p.max.await("midiout [144 30 31]")
}
