package main

import "github.com/spf13/cobra"

func (in *invocation) dapCommand() *cobra.Command { return &cobra.Command{Use: "dap"} }
