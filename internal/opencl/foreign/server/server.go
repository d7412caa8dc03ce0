// Package server is the helper process of package foreign: the only place where a vendor's driver is loaded.
package server

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime"

	"clinic/internal/compiler/image"
	"clinic/internal/opencl/binding"
	"clinic/internal/opencl/foreign/wire"
	"clinic/internal/sys/ipc"
	"clinic/internal/sys/native"
)

type server struct {
	socket  *ipc.Socket
	shared  *ipc.SharedMemory
	device  *binding.Device
	objects map[wire.Handle]binding.Object
	// queued says that launches may wait in the queue for a flush.
	queued bool
}

// Serve answers requests until the client goes away.
func Serve() error {
	runtime.LockOSThread() // some drivers keep state by thread
	native.DieOfFaults()   // the client tells the user how the driver crashed
	s := &server{shared: ipc.InheritSharedMemory(wire.SharedMemoryFile), objects: map[wire.Handle]binding.Object{}}
	s.socket = ipc.InheritSocket(wire.SocketFile, s.flush)
	requests := gob.NewDecoder(s.socket)
	replies := gob.NewEncoder(s.socket)
	// The error of a request that gets no reply waits for the next reply. Until then only releases are carried out.
	var failed error
	for {
		var request wire.Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var reply wire.Reply
		if failed == nil || request.Op == wire.Release {
			failed = cmp.Or(failed, s.serve(&request, &reply))
		}
		if !request.Op.Answered() {
			continue
		}
		reply.Refusal = refusal(failed, reply.Log)
		failed = nil
		if err := replies.Encode(&reply); err != nil {
			return err
		}
	}
}

func refusal(err error, log string) *wire.Refusal {
	if err == nil {
		return nil
	}
	r := &wire.Refusal{Message: err.Error(), Log: log}
	if status, ok := errors.AsType[*binding.Error](err); ok {
		r.Status = status.Status
	}
	return r
}

// flush sets the device to work before the server sleeps.
func (s *server) flush() error {
	if s.queued {
		s.queued = false
		_ = s.device.Flush() // an error shows when the client waits for the launches
	}
	return nil
}

func (s *server) serve(r *wire.Request, reply *wire.Reply) (err error) {
	var made binding.Object
	memory, _ := s.objects[r.Object].(binding.Memory)
	switch r.Op {
	case wire.Open:
		return s.open(r, reply)
	case wire.Build:
		made, reply.Log, err = s.device.Follow(r.Recipe)
	case wire.NewKernel:
		var k binding.Kernel
		k, err = s.objects[r.Object].(binding.Program).Kernel(r.Text)
		if err == nil {
			made = k
			reply.MaxGroupSize = s.device.MaxGroupSize(k)
		}
	case wire.NewBuffer:
		made, err = s.device.NewBuffer(r.Flags, r.Size, nil)
	case wire.NewSubBuffer:
		made, err = memory.Sub(r.Flags, r.Offset, r.Size)
	case wire.NewSampler:
		made, err = s.device.NewSampler(image.Sampler(r.Flags))
	case wire.NewImage, wire.Write, wire.Read, wire.ReadImage:
		made, err = s.transfer(r, memory)
	case wire.Start, wire.Run:
		return s.launch(r)
	case wire.Finish:
		return s.device.Finish()
	case wire.Release:
		defer delete(s.objects, r.Object)
		return s.objects[r.Object].Release()
	}
	if err == nil && made != nil {
		s.objects[r.New] = made
	}
	return err
}

func (s *server) open(r *wire.Request, reply *wire.Reply) (err error) {
	if err := load(r.Text); err != nil {
		return err
	}
	if s.device, err = binding.Open(false); err != nil {
		return err
	}
	reply.Facts = new(s.device.Facts())
	s.socket.Spin = wire.Spin(reply.Facts)
	return nil
}

func (s *server) transfer(r *wire.Request, m binding.Memory) (binding.Object, error) {
	bytes, err := s.shared.Bytes(r.Size)
	if err != nil {
		return nil, fmt.Errorf("sharing memory: %w", err)
	}
	switch r.Op {
	case wire.NewImage:
		return s.device.NewImage(r.Flags, r.Image.Kind, r.Image.Layout, bytes, m)
	case wire.Write:
		return nil, s.device.Write(m, r.Offset, bytes)
	case wire.Read:
		return nil, s.device.Read(m, r.Offset, bytes)
	default:
		return nil, s.device.ReadImage(m, r.Image.Kind, r.Image.Layout, bytes)
	}
}

func (s *server) launch(r *wire.Request) (err error) {
	k := s.objects[r.Object].(binding.Kernel)
	for i, arg := range r.Args {
		if err := s.set(k, i, arg); err != nil {
			return fmt.Errorf("for argument %d, %w", i, err)
		}
	}
	if r.Op == wire.Start {
		s.queued = true
		return s.device.Enqueue(k, r.Grid)
	}
	defer flushOutput()
	_, err = s.device.Run(k, r.Grid)
	return err
}

func (s *server) set(k binding.Kernel, index int, arg wire.Arg) error {
	switch object := s.objects[arg.Object].(type) {
	case binding.Memory:
		return k.SetMemory(index, object)
	case binding.Sampler:
		return k.SetSampler(index, object)
	}
	switch {
	case arg.Local > 0:
		return k.SetLocal(index, arg.Local)
	case len(arg.Value) > 0:
		return k.SetValue(index, arg.Value)
	default:
		return k.SetMemory(index, binding.Memory{})
	}
}
