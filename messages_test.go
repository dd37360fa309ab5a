package facet_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/transport"
)

var badLink = transport.Conditions{Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2, Duplicate: 0.05, Reorder: 0.05}

func TestMessagesGoByTheFiltersAtTheMomentOfTheCall(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		srv.OnJoin(func(p *facet.Player) { require.NoError(l, say.SendTo(srv.Net, filter.Only(p.ID()), "welcome")) })
		ann, bob := l.join("ann"), l.join("bob")
		team, e := srv.Server().Filter(ann.Me().ID), srv.spawn(nil)
		require.NoError(l, srv.Server().SetNetworked(e, team))
		require.NoError(l, errors.Join(
			say.Broadcast(srv.Net, "all"), say.SendTo(srv.Net, bob.Me().ID, "bob"),
			say.SendTo(srv.Net, team, "team"), say.SendToViewers(srv.Net, e, "viewers"),
		))
		require.NoError(l, team.Set(bob.Me().ID))
		require.NoError(l, say.SendToViewers(srv.Net, e, "new viewers"))
		require.Error(l, say.SendTo(srv.Net, nil, "nil"))
		require.Error(l, say.SendTo(srv.Net, filter.Owner, "of no entity"))
		l.settle()
		require.Equal(l, []string{"welcome", "all", "team", "viewers"}, ann.said)
		require.Equal(l, []string{"welcome", "all", "bob", "new viewers"}, bob.said)
	})
}

func TestReliableMessagesArriveOnceAndInOrderOverABadLink(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		ann.Condition(badLink)
		var want []string
		for i := range 100 {
			want = append(want, strconv.Itoa(i))
			require.NoError(l, errors.Join(say.Send(ann.Net, want[i]), say.Broadcast(srv.Net, want[i])))
			l.step()
		}
		l.run(5 * time.Second)
		require.Equal(l, want, srv.heard)
		require.Equal(l, want, ann.said)
	})
}

func TestAMessageFollowsTheStateBeforeItAndPrecedesDeletions(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{SendRate: 2})
		victim := srv.spawn(nil)
		ann := l.join("ann")
		var scores []int32
		hit.Receive(ann.Net, func(r globalid.Ref) {
			e, _ := ann.ViewEntity(r)
			scores = append(scores, get(score, ann.View(), e))
		})
		name := func(e ecs.Entity) { require.NoError(l, hit.Broadcast(srv.Net, srv.Ref(srv.World(), e))) }

		name(victim)
		srv.World().Delete(victim)
		born := srv.spawn(nil) // in the victim's slot
		score.Set(srv.World(), born, 5)
		name(born)
		fleeting := srv.spawn(nil)
		name(fleeting)
		srv.World().Delete(fleeting)
		l.run(time.Second)
		require.Equal(l, []int32{1, 5, 0}, scores)
		require.Equal(l, 1, ann.View().Len())
	})
}

func TestLocalDeliveryIsNeverInsideTheSend(t *testing.T) {
	inLab(t, func(l *lab) {
		game := l.offline(facet.Config{})
		l.settle()
		var emotes []string
		emote.Handle(game.Net, func(_ *facet.Player, text string) { emotes = append(emotes, text) })
		emote.Receive(game.Net, func(text string) { emotes = append(emotes, text) })
		require.NoError(l, errors.Join(
			say.Send(game.Net, "up"), say.Broadcast(game.Net, "down"), emote.Send(game.Net, "up"), emote.Broadcast(game.Net, "down"),
		))
		require.Zero(l, len(game.heard)+len(game.said)+len(emotes))
		l.settle()
		require.Equal(l, []string{"up", "down"}, append(game.heard, game.said...))
		require.ElementsMatch(l, []string{"up", "down"}, emotes)
	})
}

func TestASendThatCannotGoIsAnError(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		vote.Handle(srv.Net, func(*facet.Player, int) {})
		ann := l.join("ann")
		require.ErrorIs(l, say.Send(ann.Net, strings.Repeat("x", 64<<10+1)), facet.ErrTooLarge)
		require.ErrorIs(l, say.Broadcast(srv.Net, strings.Repeat("x", 64<<10+1)), facet.ErrTooLarge)
		require.ErrorIs(l, notice.Send(ann.Net, ""), facet.ErrMisuse)
		require.ErrorIs(l, say.Broadcast(ann.Net, ""), facet.ErrMisuse)
		require.ErrorIs(l, say.Send(srv.Net, ""), facet.ErrNoLink)
		require.ErrorIs(l, facet.NewMessage[int]("stray", facet.BothWays).Send(ann.Net, 0), schema.ErrNotShared)
		notice.Handle(srv.Net, func(*facet.Player, string) {})
		require.ErrorIs(l, srv.takeError(), facet.ErrMisuse)

		require.NoError(l, errors.Join(vote.Send(ann.Net, 1), vote.Send(ann.Net, 2)))
		require.ErrorIs(l, vote.Send(ann.Net, 3), facet.ErrLimit)
		l.run(1100 * time.Millisecond)
		require.NoError(l, vote.Send(ann.Net, 3))
	})
}

func TestAnUnreliableMessageOfAnySizeArrivesOrIsAnError(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann, sent, got := l.join("ann"), 0, 0
		emote.Receive(ann.Net, func(string) { got++ })
		for size := 1100; size < 1200; size++ {
			if err := emote.Broadcast(srv.Net, strings.Repeat("x", size)); !errors.Is(err, facet.ErrTooLarge) {
				sent++
			}
		}
		l.step()
		require.InDelta(l, 34, sent, 3)
		require.Equal(l, sent, got)
	})
}

func TestABadDeclarationFailsTheSchema(t *testing.T) {
	for text, entry := range map[string]schema.Entry{
		"direction":  facet.NewMessage[int]("m", 0).Entry(),
		"MaxSize":    facet.NewMessage[int]("m", facet.ToServer, facet.Unreliable(), facet.MaxSize(2000)).Entry(),
		"Rate":       facet.NewMessage[int]("m", facet.ToServer, facet.Rate(0, 1)).Entry(),
		"is nil":     facet.NewMessage[int]("m", facet.ToServer, nil).Entry(),
		"codec":      facet.NewMessage[int]("m", facet.ToServer, facet.Serdes(serdes.Msgpack[string]())).Entry(),
		"unreliable": facet.NewRequest[int, int]("m", facet.ToServer, facet.Unreliable()).Entry(),
	} {
		_, err := schema.New(entry)
		require.ErrorIs(t, err, schema.ErrInvalid)
		require.ErrorContains(t, err, text)
	}
}

type outcome struct {
	reply string
	err   error
}

func into(list *[]outcome) func(string, error) {
	return func(reply string, err error) { *list = append(*list, outcome{reply, err}) }
}

func TestARequestEndsOnceInAReplyAnErrorOrATimeOut(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		var got []outcome
		require.NoError(l, ask.Send(ann.Net, "nobody handles it", into(&got)))
		l.settle()
		var late func(string, error)
		ask.Handle(srv.Net, func(_ *facet.Player, question string, reply func(string, error)) {
			switch question {
			case "refuse":
				reply("", facet.Refuse("sold out"))
			case "fail":
				reply("", errors.New("password"))
			case "ignore":
				late = reply
			default:
				reply("re: "+question, nil)
				reply("twice", nil)
			}
		})
		for _, question := range []string{"ignore", "hello", "refuse", "fail"} {
			require.NoError(l, ask.Send(ann.Net, question, into(&got)))
		}
		l.run(2100 * time.Millisecond)
		late("too late", nil)
		l.settle()
		require.Len(l, got, 5)
		require.ErrorIs(l, got[0].err, facet.Internal)
		require.Equal(l, outcome{reply: "re: hello"}, got[1])
		require.ErrorContains(l, got[2].err, "sold out")
		require.ErrorIs(l, got[3].err, facet.Internal)
		require.NotContains(l, got[3].err.Error(), "password")
		require.ErrorIs(l, got[4].err, facet.ErrNoReply)
		require.ErrorContains(l, srv.takeError(), "password")
	})
}

func TestRequestsEndWithTheirLink(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		ann := l.join("ann")
		var replies []func(string, error)
		ask.Handle(srv.Net, func(_ *facet.Player, _ string, reply func(string, error)) { replies = append(replies, reply) })
		ask.Receive(ann.Net, func(_ string, reply func(string, error)) { replies = append(replies, reply) })
		var got []outcome
		both := func() {
			require.NoError(l, errors.Join(ask.Send(ann.Net, "", into(&got)), ask.SendTo(srv.Net, srv.player(ann), "", into(&got))))
			l.settle()
		}
		both()
		ann.Cut()
		l.settle()
		both()
		for i, reply := range replies {
			reply([]string{"stale", "fresh"}[i/2], nil)
		}
		l.settle()
		require.Len(l, got, 4)
		require.ErrorIs(l, got[0].err, facet.ErrNoLink)
		require.ErrorIs(l, got[1].err, facet.ErrNoLink)
		require.Equal(l, []outcome{{reply: "fresh"}, {reply: "fresh"}}, got[2:])
	})
}

func TestOpenRequestsAreBounded(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		p := srv.player(l.join("ann"))
		var got []outcome
		for range 1024 {
			require.NoError(l, ask.SendTo(srv.Net, p, "", into(&got)))
		}
		require.ErrorIs(l, ask.SendTo(srv.Net, p, "", into(&got)), facet.ErrLimit)
		require.ErrorIs(l, ask.SendTo(srv.Net, nil, "", into(&got)), facet.ErrNoLink)
		srv.Close()
		require.Len(l, got, 1024)
	})
}

func TestAHookOfTheFirstFullStateCanSend(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, ann := l.serve(facet.Config{}), l.begin(facet.Join{})
		require.ErrorIs(l, say.Send(ann.Net, "too early"), facet.ErrNoLink)
		tank.Spawn(srv.Net, nil)
		tank.OnAppear(ann.Net, func(ecs.Entity) { require.NoError(l, say.Send(ann.Net, "seen")) })
		l.settle()
		require.Equal(l, []string{"seen"}, srv.heard)
	})
}

func TestAMessageTravelsInItsCodec(t *testing.T) {
	inLab(t, func(l *lab) {
		wind := facet.NewMessage[float64]("wind", facet.ToClients, facet.Serdes(serdes.Quantized[float64](0.5)), facet.MaxSize(1))
		l.schema = schema.Must(wind.Entry())
		srv, got := l.serve(facet.Config{}), 0.0
		wind.Receive(l.join("ann").Net, func(v float64) { got = v })
		require.NoError(l, wind.Broadcast(srv.Net, 1.4))
		require.ErrorIs(l, wind.Broadcast(srv.Net, 1e6), facet.ErrTooLarge)
		l.settle()
		require.Equal(l, 1.5, got)
	})
}

func TestOnlyTheServerReportsAMessageWithNoHandlerAndOnlyOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann, bob := l.join("ann"), l.join("bob")
		for name, message := range map[string]facet.Message[string]{"emote": emote, "notice": notice} {
			require.NoError(l, message.Broadcast(srv.Net, name))
		}
		for _, p := range []*peer{ann, bob, ann} {
			require.NoError(l, vote.Send(p.Net, 1))
		}
		l.settle()
		err := srv.takeError()
		require.ErrorIs(l, err, facet.ErrMisuse)
		require.ErrorContains(l, err, `message "vote"`)

		require.NoError(l, emote.Send(ann.Net, "wave"))
		require.NoError(l, vote.Send(bob.Net, 2))
		l.settle()
		require.ErrorContains(l, srv.takeError(), `message "emote"`)
		require.Empty(l, ann.errs)
	})
}

func TestAClientThatIsOfflineAgainIsNotBlamedForHavingNoRules(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{})
		alone, dropped := l.offline(facet.Config{}), l.join("ann")
		dropped.Disconnect()
		l.settle()
		require.NoError(l, vote.Send(alone.Net, 1))
		require.NoError(l, vote.Send(dropped.Net, 1))
		l.settle()
		require.ErrorContains(l, alone.takeError(), `message "vote"`)
		require.Empty(l, dropped.errs)
	})
}
