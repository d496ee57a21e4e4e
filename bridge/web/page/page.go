// Package page holds the live page as the browser gets it: there is no build step.
package page

import "embed"

// Files is the page, from index.html.
//
//go:embed *.html *.css *.js *.svg
var Files embed.FS
