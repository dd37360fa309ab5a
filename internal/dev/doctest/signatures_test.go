package doctest_test

import (
	"context"
	"crypto/tls"
	"encoding"
	"iter"
	"net"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// The core's signatures, which games compile against. This file stops compiling if one changes.

// Any two types stand for the type parameters.
type (
	valueT int16
	valueU string
)

type (
	entity = ecs.Entity
	player = filter.Player
	input  = filter.Input
	cancel = func()
)

func isUint64[T ~uint64]()        {}
func isUint32[T ~uint32]()        {}
func isComparable[T comparable]() {}

// ecs and pairs.
var (
	_, _ = isUint64[ecs.Entity], isComparable[ecs.Component[[]int]]
	_    = isComparable[pairs.Pair]

	_ func() *ecs.World = ecs.NewWorld
	_ interface {
		Spawn() entity
		Delete(entity) bool
		Alive(entity) bool
		Len() int
		Entities() iter.Seq[entity]
	} = (*ecs.World)(nil)

	_ func(ecs.ID) string                                          = ecs.ID.Name
	_                                                              = []ecs.ID{ecs.Component[valueT]{}, pairs.Relation[valueT]{}, pairs.Pair{}}
	_ *ecs.Tag                                                     = (*ecs.Component[struct{}])(nil)
	_ func(string) ecs.Component[valueT]                           = ecs.NewComponent[valueT]
	_ func(string) ecs.Tag                                         = ecs.NewTag
	_ func(*ecs.World, entity, ecs.Component[valueT], valueT) bool = ecs.SetIfChanged[valueT]
	_ interface {
		Set(*ecs.World, entity, valueT) bool
		Add(*ecs.World, entity) bool
		Get(*ecs.World, entity) (valueT, bool)
		Has(*ecs.World, entity) bool
		Mut(*ecs.World, entity) *valueT
		Remove(*ecs.World, entity) bool
		All(*ecs.World) iter.Seq2[entity, valueT]
	} = ecs.Component[valueT]{}

	_ func(string, ...pairs.Trait) pairs.Relation[valueT]                         = pairs.NewRelation[valueT]
	_ *pairs.Relation[struct{}]                                                   = &pairs.ChildOf
	_ func(pairs.Relation[struct{}], ecs.Component[valueT]) ecs.Component[valueT] = pairs.Of[valueT]
	_ interface {
		Set(*ecs.World, entity, entity, valueT) bool
		Add(*ecs.World, entity, entity) bool
		Get(*ecs.World, entity, entity) (valueT, bool)
		Has(*ecs.World, entity, entity) bool
		Remove(*ecs.World, entity, entity) bool
		Targets(*ecs.World, entity) iter.Seq2[entity, valueT]
		Sources(*ecs.World, entity) iter.Seq[entity]
		To(entity) pairs.Pair
		For(ecs.ID) ecs.Component[valueT]
	} = pairs.Relation[valueT]{}
)

const (
	_, _       pairs.Trait = pairs.Exclusive, pairs.Cascade
	_, _, _, _ schema.Mode = schema.Reliable, schema.Unreliable, schema.Once, schema.Acked
)

type node interface {
	input
	Filter(...input) *filter.Node
	Extend(...input) *filter.Node
	Exclude(...input) *filter.Node
	Contains(player) bool
	Members() []player
	Err() error
}

// filter.
var (
	_ = isUint32[player]
	_ = []input{player(0), filter.Func(func(player) bool { return true })}
	_ = []*input{&filter.All, &filter.Owner, &filter.NotOwner, &filter.OwnerGroup, &filter.Parent}
	_ = []func(...player) input{filter.Only, filter.Except}
	_ = []func(any) input{filter.Alias, filter.Group}
	_ = []func(...input) input{filter.AnyOf, filter.AllOf}

	_ func(input) input = filter.Not
	_ node              = (*filter.Node)(nil)
	_ interface {
		node
		Set(input) error
		Add(...player)
		Remove(...player)
		Clear()
	} = (*filter.Source)(nil)
)

// serdes, schema, handshake and globalid.
var (
	_ interface {
		serdes.AnyCodec
		Append([]byte, valueT) ([]byte, error)
		Decode([]byte) (valueT, error)
	} = serdes.Codec[valueT]{}
	_, _ func() serdes.Codec[valueT]        = serdes.Msgpack[valueT], serdes.Packed[valueT]
	_    func(float64) serdes.Codec[valueT] = serdes.Quantized[valueT]

	_ func(string, int, func([]byte, valueT) ([]byte, error), func([]byte) (valueT, error)) serdes.Codec[valueT] = serdes.Func[valueT]

	_ func(func(valueT) (valueU, error), func(valueU) (valueT, error)) serdes.AnyPreprocessor = serdes.Preprocess[valueT, valueU]

	_ func(...schema.Entry) (*schema.Schema, error) = schema.New
	_ func(...schema.Entry) *schema.Schema          = schema.Must
	_ func(ecs.ID, ...schema.Option) schema.Entry   = schema.Share
	_ func(input) schema.Option                     = schema.To
	_ func(serdes.AnyCodec) schema.Option           = schema.Serdes
	_ func(serdes.AnyPreprocessor) schema.Option    = schema.Preprocessor
	_ func(string, ...schema.Option) schema.Option  = schema.Field
	_ *schema.Option                                = &schema.Delta
	_ schema.Option                                 = schema.Reliable

	_ encoding.BinaryMarshaler   = handshake.Info{}
	_ encoding.BinaryUnmarshaler = (*handshake.Info)(nil)

	_                                                                         = isUint64[globalid.Ref]
	_ globalid.Custom                                                         = (*globalid.CustomID)(nil)
	_ func(ecs.ID) globalid.Custom                                            = globalid.By
	_ func(string, func(*globalid.Context) (entity, bool)) *globalid.CustomID = globalid.NewCustomID
	_ func(*globalid.Context, ecs.Component[valueT]) (valueT, bool)           = globalid.Value[valueT]
)

type replicator interface {
	Close()
	GenerateHandshake() handshake.Info
	VerifyHandshake(handshake.Info) error
	EncodeComponent(ecs.ID) (int, error)
	DecodeComponent(int) (ecs.ID, bool)
	GetSharedCount() int
	RegisterCustomID(*globalid.CustomID) error
	SetSerdes(ecs.ID, serdes.AnyCodec) error
	RemoveSerdes(ecs.ID) error
	SetPreprocessor(ecs.ID, serdes.AnyPreprocessor) error
	RemovePreprocessor(ecs.ID) error
}

// server.
var (
	_ func(*ecs.World, *schema.Schema, server.Config) *server.Server = server.New

	_ = func(c server.Config) (int, func(error), bool, bool, uint32) {
		return c.MaxDatagram, c.OnError, c.Audit, c.StrictFilters, c.Epoch
	}
	_ = []func(ecs.ID) ecs.Component[input]{server.Reliable, server.Unreliable, server.Once, server.Relation}

	_ *ecs.Component[input]           = &server.Networked
	_ *ecs.Component[globalid.Custom] = &server.Custom

	_ interface {
		replicator
		AddPlayer() player
		RemovePlayer(player)
		MarkPlayerReady(player) error
		PausePlayer(player)
		IsPlayerReady(player) bool
		AddPlayerAlias(player, any) error
		RemovePlayerAlias(any)
		Filter(...input) *filter.Source
		FilterPredicator(func(player) bool) *filter.Node
		Everyone() *filter.Node
		SetGroup(any, input) error
		SetNetworked(entity, input) error
		SetReliable(entity, ecs.ID, input) error
		SetUnreliable(entity, ecs.ID, input) error
		SetAcked(entity, ecs.ID, input) error
		SetOnce(entity, ecs.ID, input) error
		SetRelation(entity, ecs.ID, input) error
		SetPair(entity, ecs.ID, input) error
		SetUnreliablePair(entity, ecs.ID, input) error
		SetFilter(entity, ecs.ID, input) error
		StopNetworked(entity)
		StopReliable(entity, ecs.ID)
		StopUnreliable(entity, ecs.ID)
		StopAcked(entity, ecs.ID)
		StopOnce(entity, ecs.ID)
		StopRelation(entity, ecs.ID)
		StopPair(entity, ecs.ID)
		StopUnreliablePair(entity, ecs.ID)
		Reset(entity, ecs.ID)
		ForceChange(entity, ecs.ID)
		SetOwner(entity, player) error
		SetOwnerGroup(player, input) error
		Owner(entity) player
		Sees(player, entity) bool
		Ref(entity) globalid.Ref
		Resolve(player, globalid.Ref) (entity, bool)
		Entity(globalid.Ref) (entity, bool)
		CollectUpdates() iter.Seq2[player, []byte]
		CollectUnreliable() iter.Seq2[player, []byte]
		GetFull(player) ([]byte, error)
		SetTick(uint64)
		SetGlobal(entity, int) error
		RemoveGlobal(entity)
		SetCustom(entity, globalid.Custom) error
		RemoveCustom(entity)
		ApplyUpstream(player, []byte) error
		SetBudget(player, int)
		SetPriority(entity, float32)
	} = (*server.Server)(nil)
)

// client.
var (
	_ func(*ecs.World, *schema.Schema, client.Config) *client.Client           = client.New
	_ func(*client.Client, ecs.Component[valueT], func(valueT) (entity, bool)) = client.HandleCustom[valueT]

	_ = []*error{&client.ErrBadBuffer, &client.ErrBadValue}
	_ = []func(*client.Client, ecs.Component[valueT], func(entity, valueT)) cancel{
		client.OnChanged[valueT], client.OverrideChanged[valueT],
	}
	_ = []func(*client.Client, pairs.Relation[valueT], func(entity, entity, valueT)) cancel{
		client.OnPairChanged[valueT], client.OverridePairChanged[valueT],
	}

	_ interface {
		replicator
		ApplyFull([]byte) error
		ApplyUpdates([]byte) error
		ApplyUnreliable([]byte) error
		Apply([]byte) error
		Owns(entity) bool
		Tick() uint64
		Reset()
		GetClientEntity(globalid.Ref) (entity, bool)
		GetServerEntity(entity) (globalid.Ref, bool)
		RegisterEntity(entity, globalid.Ref) error
		UnregisterEntity(entity)
		HandleGlobal(func(int) (entity, bool))
		OnAdded(func(entity)) cancel
		OnDeleted(entity, func(entity)) cancel
		OnRemoved(ecs.ID, func(entity)) cancel
		OnPairRemoved(ecs.ID, func(entity, entity)) cancel
		OverrideDeleted(entity, func(entity)) cancel
		OverrideRemoved(ecs.ID, func(entity)) cancel
		OverridePairRemoved(ecs.ID, func(entity, entity)) cancel
		OnOwnerChanged(func(entity, bool)) cancel
		AfterReplication(func())
		CollectUpstream() iter.Seq2[[]byte, bool]
	} = (*client.Client)(nil)
)

type conn interface {
	Send([]byte) error
	SendDatagram([]byte) error
	Receive(context.Context) (transport.Message, error)
	Close(uint32, string) error
	Peer() transport.Peer
	Stats() transport.Stats
}

type listener interface {
	Accept(context.Context) (transport.Conn, error)
	Addr() net.Addr
	Close() error
}

// transport and quictransport. Games implement the two interfaces, so those may not grow either.
var (
	_, _ = conn(transport.Conn(nil)), transport.Conn(conn(nil))
	_, _ = listener(transport.Listener(nil)), transport.Listener(listener(nil))
	_    = func(m transport.Message) ([]byte, bool) { return m.Data, m.Datagram }
	_    = func(e *transport.CloseError) (uint32, string, bool, error) { return e.Code, e.Reason, e.Remote, e }
	_    = []*error{&transport.ErrBacklog, &transport.ErrTooLarge}
	_    = func(c quictransport.Config) (*tls.Config, string) { return c.TLS, c.Fingerprint }

	_ func(string, quictransport.Config) (*quictransport.Listener, error)         = quictransport.Listen
	_ func(context.Context, string, quictransport.Config) (transport.Conn, error) = quictransport.Dial
	_ interface {
		transport.Listener
		Fingerprint() string
	} = (*quictransport.Listener)(nil)
)
