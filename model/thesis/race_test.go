//go:build race

package thesis

const raced = true
