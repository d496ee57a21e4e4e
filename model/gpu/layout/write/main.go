// Command write saves the kernels' header in the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/google/renameio/v2/maybe"

	"continuo/model/gpu/layout"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: write FILE")
	}
	if err := maybe.WriteFile(os.Args[1], []byte(layout.Header()), 0o644); err != nil {
		log.Fatal(err)
	}
}
