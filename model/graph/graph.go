// Package graph runs fused layers on gorgonia, which orders them,
// differentiates through them and sums the gradients where a value fans out.
//
// Gorgonia silently merges slices with like bounds, unnamed inputs of one
// shape, and nodes whose 32-bit hashes collide. So nothing here slices, every
// node has its own name, and Compile refuses a graph with a repeated hash.
package graph

import (
	"fmt"
	"reflect"

	"github.com/tphakala/simd/f32"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"continuo/model/kernel"
	"continuo/model/layer"
)

// Graph is built once, compiled, and then run for each window. It belongs to one goroutine.
type Graph struct {
	nodes             *gorgonia.ExprGraph
	weights, gradient *layer.Arena
	learned           []*Value
	gradients         gorgonia.Nodes
	loss              *gorgonia.Node
	machine           gorgonia.VM
	runTape           func() error
	names             map[string]bool
	err               error
}

// Value is a vector that flows between layers. Its size is the most that any
// window needs; layers agree among themselves how much of it is in use.
type Value struct {
	node     *gorgonia.Node
	size     int
	from     int       // where a group of weights lies in the arena
	gradient []float32 // where layers put the gradient of a group of weights
}

// New starts a graph over some weights. Layers add their weights' gradients to
// the second arena, which Run clears first.
func New(weights, gradient *layer.Arena) *Graph {
	return &Graph{nodes: gorgonia.NewGraph(), weights: weights, gradient: gradient, names: map[string]bool{}}
}

func (g *Graph) claim(name string) string {
	if g.names[name] && g.err == nil {
		g.err = fmt.Errorf("graph: the name %q is used twice", name)
	}
	g.names[name] = true
	return name
}

func vector(data []float32) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(data)), tensor.WithBacking(data))
}

// Weights returns a group of the arena's tensors, as the input of one layer.
func (g *Graph) Weights(group string) *Value {
	from, to := g.weights.Span(group)
	node := gorgonia.NewVector(g.nodes, tensor.Float32, gorgonia.WithShape(to-from),
		gorgonia.WithName(g.claim("weights "+group)), gorgonia.WithValue(vector(g.weights.Data[from:to])))
	value := &Value{node, to - from, from, g.gradient.Data[from:to]}
	g.learned = append(g.learned, value)
	return value
}

// Layer is one fused operation. in and dIn follow the order of its inputs.
type Layer struct {
	Name     string
	Size     int
	Forward  func(out []float32, in [][]float32)
	Backward func(dIn [][]float32, dOut []float32, in [][]float32)
}

// Apply adds a layer to the graph.
func (g *Graph) Apply(l Layer, inputs ...*Value) *Value {
	out := kernel.Floats(l.Size)
	dIn := gradientsFor(inputs)
	node := g.differentiable(l.Name, vector(out), inputs, dIn,
		func(in [][]float32) { l.Forward(out, in) },
		func(dOut []float32, in [][]float32) { l.Backward(dIn, dOut, in) })
	return &Value{node: node, size: l.Size}
}

// AddLoss adds a term to the loss. learn returns it and finds its gradients in
// the same pass, while the activations are still in the cache.
func (g *Graph) AddLoss(name string, learn func(dIn, in [][]float32) float32, inputs ...*Value) {
	out, dIn := gorgonia.NewF32(0), gradientsFor(inputs)
	term := g.differentiable(name, out, inputs, dIn,
		func(in [][]float32) { *out = gorgonia.F32(learn(dIn, in)) },
		func(dOut []float32, _ [][]float32) {
			for _, d := range dIn {
				f32.Scale(d, d, dOut[0])
			}
		})
	if g.loss != nil && g.err == nil {
		term, g.err = gorgonia.Add(g.loss, term)
	}
	g.loss = term
}

func gradientsFor(inputs []*Value) [][]float32 {
	gradients := make([][]float32, len(inputs))
	for i, input := range inputs {
		if gradients[i] = input.gradient; input.gradient == nil {
			gradients[i] = kernel.Floats(input.size)
		}
	}
	return gradients
}

// differentiable applies an op whose gradient is one node that does the work,
// for the first input, and a node for each other input that waits for it.
func (g *Graph) differentiable(name string, out gorgonia.Value, inputs []*Value, dIn [][]float32,
	forward func(in [][]float32), backward func(dOut []float32, in [][]float32),
) *gorgonia.Node {
	nodes := make(gorgonia.Nodes, len(inputs))
	for i, input := range inputs {
		nodes[i] = input.node
	}
	return g.apply(&op{name: name, out: out, run: forward,
		differentiate: func(output, dOutput *gorgonia.Node) gorgonia.Nodes {
			work := &op{name: name + " gradient 0", out: vector(dIn[0]), run: func(in [][]float32) { backward(in[0], in[2:]) }}
			gradients := gorgonia.Nodes{g.apply(work, append(gorgonia.Nodes{dOutput, output}, nodes...))}
			for i := 1; i < len(inputs); i++ {
				done := &op{name: fmt.Sprint(name, " gradient ", i), out: vector(dIn[i]), run: func([][]float32) {}}
				gradients = append(gradients, g.apply(done, gradients[:1]))
			}
			return gradients
		}}, nodes)
}

func (g *Graph) apply(o *op, inputs gorgonia.Nodes) (node *gorgonia.Node) {
	if g.claim(o.name); g.err == nil {
		o.inputs = append(o.inputs, inputs...)
		node, g.err = gorgonia.ApplyOp(o, inputs...)
	}
	return node
}

// Compile differentiates the loss and prepares the machine.
func (g *Graph) Compile() (err error) {
	if g.err != nil {
		return g.err
	}
	wanted := make(gorgonia.Nodes, len(g.learned))
	for i, value := range g.learned {
		wanted[i] = value.node
	}
	if g.gradients, err = gorgonia.Grad(g.loss, wanted...); err != nil {
		return fmt.Errorf("graph: %w", err)
	}
	seen := map[uint32]*gorgonia.Node{}
	for _, node := range g.nodes.AllNodes() {
		if twin, found := seen[node.Hashcode()]; found {
			return fmt.Errorf("graph: gorgonia would merge %v and %v; rename one", twin, node)
		}
		seen[node.Hashcode()] = node
	}
	machine := gorgonia.NewTapeMachine(g.nodes)
	g.machine, g.runTape = machine, inPlace(machine.Run, machine.Prog())
	return g.err
}

// inPlace returns RunAll on the caller's own thread. RunAll hands each run to another
// thread, which often wakes on a busy core and cost two-core training a sixth of its
// speed. Run does not, but gorgonia exports no way to get the tape that it takes.
func inPlace[Tape any](run func(Tape) error, program any) func() error {
	tape := *(*Tape)(reflect.ValueOf(program).Elem().FieldByName("instructions").Addr().UnsafePointer())
	return func() error { return run(tape) }
}

// Run returns the loss, and adds its gradient to total, which is laid out like the weights.
func (g *Graph) Run(total []float32) (float32, error) {
	clear(g.gradient.Data)
	defer g.machine.Reset()
	if err := g.runTape(); err != nil {
		return 0, fmt.Errorf("graph: %w", err)
	}
	for i, value := range g.learned {
		part := total[value.from:][:value.size]
		f32.Add(part, part, floats(g.gradients[i].Value()))
	}
	return floats(g.loss.Value())[0], nil
}
