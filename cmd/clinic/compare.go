package main

import "github.com/spf13/cobra"

func (in *invocation) compareCommand() *cobra.Command { return &cobra.Command{Use: "compare"} }
