package kernel

// RowWidth is the width of the tables that sparse inputs multiply.
const RowWidth = 64

// Entry is one non-zero input: which row of a table, and how much of it.
type Entry struct {
	Row   int32
	Value float32
}

// Gather adds the sparse vector's product with the table to row.
// Every entry must name a row of the table: that is not checked.
func Gather(row, table []float32, entries []Entry) {
	if len(entries) > 0 {
		active.gather(&row[:RowWidth][0], &table[0], &entries[0].Row, len(entries))
	}
}

// Scatter is the gradient of Gather: it adds row, scaled, to each table row that the entries name.
func Scatter(row, table []float32, entries []Entry) {
	if len(entries) > 0 {
		active.scatter(&row[:RowWidth][0], &table[0], &entries[0].Row, len(entries))
	}
}
