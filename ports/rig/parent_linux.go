package rig

import "syscall"

// endWithParent stops a child even if the test panics or times out.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
