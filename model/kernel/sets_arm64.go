package kernel

import "github.com/tphakala/simd/i8"

// available lists the sets that this processor runs, best first. Every arm64 has NEON.
func available() []set {
	tiles := []tile{{16, tile6x16NEON, tile1x16NEON}, {2, tile6x2NEON, tile1x2NEON}, plainTile}
	return []set{{"neon", tiles, gatherNEON, scatterNEON, i8.DotProductBatch, nil}, plain}
}

//go:noescape
func tile6x16NEON(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)

//go:noescape
func tile1x16NEON(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)

//go:noescape
func tile6x2NEON(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)

//go:noescape
func tile1x2NEON(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)

//go:noescape
func gatherNEON(row, table *float32, entries *int32, n int)

//go:noescape
func scatterNEON(row, table *float32, entries *int32, n int)
