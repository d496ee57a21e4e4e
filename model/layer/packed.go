package layer

import (
	"runtime"
	"sync"

	"continuo/model/kernel"
)

// panelWidth is that of the widest kernel tile.
const panelWidth = 64

// Packed is a copy of a matrix in narrow panels, which a product reads in order.
// Products with several panels share them among the cores, so it is for training only.
type Packed struct{ panels []kernel.Matrix }

// Of refreshes the copy from any view.
func (p *Packed) Of(m kernel.Matrix) {
	for from := len(p.panels) * panelWidth; from < m.Cols; from += panelWidth {
		p.panels = append(p.panels, kernel.NewMatrix(m.Rows, min(panelWidth, m.Cols-from)))
	}
	eachPanel(m.Cols, func(from, to int) { p.panels[from/panelWidth].Copy(m.Columns(from, to)) })
}

// Product sets c to base + a·p.
func (p *Packed) Product(c, base, a kernel.Matrix) {
	if len(p.panels) == 1 {
		kernel.Sgemm(c, base, a, p.panels[0])
		return
	}
	eachPanel(c.Cols, func(from, to int) {
		kernel.Sgemm(c.Columns(from, to), base.Columns(from, to), a, p.panels[from/panelWidth])
	})
}

// LearnProduct adds to the gradient of the right-hand matrix of a product whose left was x.
func LearnProduct(gradient, x, dy kernel.Matrix) {
	if dy.Cols <= panelWidth {
		kernel.MulAdd(gradient, x.T(), dy)
		return
	}
	eachPanel(dy.Cols, func(from, to int) { kernel.MulAdd(gradient.Columns(from, to), x.T(), dy.Columns(from, to)) })
}

func eachPanel(cols int, work func(from, to int)) {
	cores := min(runtime.GOMAXPROCS(0), (cols+panelWidth-1)/panelWidth)
	share := func(core int) {
		for from := core * panelWidth; from < cols; from += cores * panelWidth {
			work(from, min(from+panelWidth, cols))
		}
	}
	var others sync.WaitGroup
	for core := 1; core < cores; core++ {
		others.Go(func() { share(core) })
	}
	share(0)
	others.Wait()
}
