package main

import "github.com/spf13/cobra"

func (in *invocation) devicesCommand() *cobra.Command { return &cobra.Command{Use: "devices"} }
