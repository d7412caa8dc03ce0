package main

import "github.com/spf13/cobra"

func (in *invocation) debugCommand() *cobra.Command { return &cobra.Command{Use: "debug"} }
