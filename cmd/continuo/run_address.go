package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"continuo/configs"
)

const (
	defaultOSC    = "127.0.0.1:9440"
	defaultWeb    = "127.0.0.1:9441"
	defaultOSCOut = "127.0.0.1:9442"
)

// socketAddress is HOST:PORT, or empty for off.
type socketAddress string

func addressFlag(cmd *cobra.Command, name string, initial socketAddress, help string) *socketAddress {
	cmd.Flags().Var(&initial, name, help+": HOST:PORT, PORT or off")
	return &initial
}

func (a *socketAddress) Type() string   { return "ADDRESS" }
func (a *socketAddress) String() string { return cmp.Or(string(*a), "off") }

// Set takes a missing host as loopback, where Go would take it as every network.
func (a *socketAddress) Set(text string) error {
	if text = strings.TrimSpace(text); configs.Spelling(text) == "off" {
		*a = ""
		return nil
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return errors.New("it takes HOST:PORT, a PORT up to 65535, or off")
	}
	*a = socketAddress(net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	return nil
}

// cannotListen explains a socket that would not open. Unix and Windows share no error value for a port in use.
func cannotListen(flag string, address *socketAddress, err error) error {
	if text := err.Error(); strings.Contains(text, "already in use") || strings.Contains(text, "Only one usage") {
		return fmt.Errorf("%s is already in use, perhaps by another Continuo: stop that, or give --%s another port, or off", address, flag)
	}
	return fmt.Errorf("--%s %s: %w", flag, address, err)
}
