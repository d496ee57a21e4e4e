//go:build !gpu

package main

import "errors"

const gpuBuild = false

func openCard() (card, error) {
	return card{}, errors.New("this build has no GPU back end: run model/gpu/build in Continuo's source to make one that has (see docs/gpu.md), or use auto or cpu")
}
